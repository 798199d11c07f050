import { Play, Plus, X } from "lucide-react";
import { useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { api } from "../../api/client";
import { InvalidFieldsError } from "../../api/errors";
import type { CampaignPlan } from "../../api/types";
import { canModifyCell, useCellStore } from "../../state/cellStore";
import { startCampaign } from "../../state/commands";
import { runWithErrorNotice } from "../../state/notices";
import { useApiQuery } from "../../state/queries";
import { IconButton } from "../../ui/IconButton";
import { NumberField } from "../../ui/NumberField";
import { Panel } from "../../ui/Panel";
import { SelectField } from "../../ui/SelectField";
import { SPEED_LABELS } from "../trials/outcomes";

/** Builds the plan from the form. The form has millimetres, and the plan has metres. */
function parsePlan(form: FormData): CampaignPlan {
  const getStrings = (name: string) => form.getAll(name).map(String);
  const getNumber = (name: string) => Number(form.get(name));
  const socketDepthsM = getStrings("depth").map((millimetres) => Number(millimetres) / 1000);
  return {
    name: String(form.get("name")),
    parts: getStrings("parts").map((name, index) => ({ name, socket_depth: socketDepthsM[index] })),
    policies: getStrings("policies"),
    trials: getNumber("trials"),
    grasp_every: getNumber("grasp_every"),
    spread: getNumber("spread") / 1000,
    seed: form.get("seed") ? getNumber("seed") : null,
    blinded: form.has("blinded"),
  };
}

export function CampaignForm() {
  const partNames = useCellStore(
    useShallow((cell) => cell.status?.parts.map(({ name }) => name) ?? []),
  );
  const { data: policies = [] } = useApiQuery(["policies"], () => api.GET("/api/policies"));
  const isModifiable = useCellStore(canModifyCell);
  const hasHardware = useCellStore((cell) => !!cell.status?.hardware);
  const canRunUnattended = useCellStore(
    (cell) => cell.status?.hardware?.unattended_allowed !== false,
  );
  const [isManualLoadChecked, setManualLoadChecked] = useState(false);
  const isManualLoad = isManualLoadChecked || hasHardware;
  const [speed, setSpeed] = useState("1");
  const { data: presets = [] } = useApiQuery(["presets"], () => api.GET("/api/campaigns/presets"));
  // The count is the form's key, so that applying the same preset again resets the fields.
  const [[preset, presetApplyCount], setPreset] = useState<[CampaignPlan | null, number]>([
    null,
    0,
  ]);
  const presetPartNames = preset?.parts.map(({ name }) => name) ?? [];
  const presetButtons = presets.map((plan) => (
    <button key={plan.name} type="button" onClick={() => setPreset([plan, presetApplyCount + 1])}>
      Fill in {plan.name}
    </button>
  ));

  const submitForm = (element: HTMLFormElement) =>
    runWithErrorNotice(() => {
      const form = new FormData(element);
      const plan = { ...parsePlan(form), by_hand: isManualLoad, speed: Number(speed) };
      const emptyFields = (["parts", "policies"] as const).filter((name) => !plan[name].length);
      if (emptyFields.length) {
        throw new InvalidFieldsError(
          Object.fromEntries(emptyFields.map((name) => [name, "Choose at least one."])),
        );
      }
      return element.reportValidity() && startCampaign(plan, form.has("unattended"));
    });

  return (
    <Panel title="New campaign" headerContent={presetButtons}>
      {/* Enter in a field must not start the arm, so only the button submits. */}
      <form key={presetApplyCount} className="form" onSubmit={(event) => event.preventDefault()}>
        <label className="field">
          <span>Name</span>
          <input name="name" required maxLength={100} defaultValue={preset?.name ?? "Campaign"} />
        </label>
        {isManualLoad ? (
          <ManualPartRows names={presetPartNames} />
        ) : (
          <CheckboxGroup
            legend="Parts"
            name="parts"
            values={partNames}
            checkedValues={presetPartNames}
          />
        )}
        <label className="checkbox-label">
          <input
            type="checkbox"
            checked={isManualLoad}
            disabled={hasHardware}
            onChange={(event) => setManualLoadChecked(event.target.checked)}
          />
          I load each part by hand
        </label>
        <CheckboxGroup
          legend="Policies"
          name="policies"
          values={policies}
          checkedValues={preset?.policies ?? []}
        />
        <div className="row">
          <NumberField
            label="Trials of each pair"
            name="trials"
            defaultValue={preset?.trials ?? 20}
            min={1}
            max={10000}
          />
          <NumberField
            label="Fresh grasp every"
            name="grasp_every"
            defaultValue={preset?.grasp_every ?? 5}
            min={1}
            max={10000}
          />
          <NumberField
            label="Starts within, mm"
            name="spread"
            defaultValue={100}
            min={0}
            max={100}
          />
          <NumberField label="Seed" name="seed" min={0} max={2 ** 32 - 1} placeholder="Random" />
          <SelectField
            name="speed"
            label="Speed"
            options={SPEED_LABELS}
            value={speed}
            onChange={setSpeed}
          />
        </div>
        <label className="checkbox-label">
          <input type="checkbox" name="blinded" /> Blinded: hide each trial's policy until the end
        </label>
        {canRunUnattended && (
          <label className="checkbox-label">
            <input type="checkbox" name="unattended" /> Unattended: go on if this page is lost
          </label>
        )}
        <button
          type="button"
          className="primary"
          disabled={!isModifiable}
          onClick={(event) => submitForm(event.currentTarget.form as HTMLFormElement)}
        >
          <Play /> Start campaign
        </button>
      </form>
    </Panel>
  );
}

interface CheckboxGroupProps {
  legend: string;
  name: string;
  values: string[];
  checkedValues: string[];
}

function CheckboxGroup({ legend, name, values, checkedValues }: CheckboxGroupProps) {
  return (
    <fieldset className="checkbox-group" name={name}>
      <legend>{legend}</legend>
      {values.map((value) => (
        <label key={value} className="checkbox-label">
          <input
            type="checkbox"
            name={name}
            value={value}
            defaultChecked={checkedValues.includes(value)}
          />{" "}
          {value}
        </label>
      ))}
    </fieldset>
  );
}

/** An editable list of parts that the operator loads by hand, with their socket depths. */
function ManualPartRows({ names }: { names: string[] }) {
  const [rowKeys, setRowKeys] = useState(names.length ? [...names.keys()] : [0]);
  return (
    <fieldset className="manual-parts" name="parts">
      <legend>Parts</legend>
      {rowKeys.map((rowKey) => (
        <div key={rowKey} className="row">
          <label className="field">
            <span>Part's name</span>
            <input name="parts" required maxLength={100} defaultValue={names[rowKey]} />
          </label>
          <NumberField label="Socket depth, mm" name="depth" min={2} max={100} step="any" />
          <IconButton
            label="Remove this part"
            icon={X}
            onClick={() => setRowKeys(rowKeys.filter((other) => other !== rowKey))}
          />
        </div>
      ))}
      <button
        type="button"
        onClick={() => setRowKeys([...rowKeys, Math.max(names.length, ...rowKeys) + 1])}
      >
        <Plus /> Add a part
      </button>
    </fieldset>
  );
}
