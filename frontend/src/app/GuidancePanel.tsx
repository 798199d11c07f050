import { Play, RotateCcw } from "lucide-react";
import { type MouseEvent, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { api, unwrapResponse } from "../api/client";
import { LoadPartDialog } from "../features/arm/LoadPartDialog";
import { CampaignButtons } from "../features/campaigns/CampaignButtons";
import { SPEED_LABELS } from "../features/trials/outcomes";
import { UnattendedCheckbox } from "../features/trials/UnattendedCheckbox";
import { useDraftStore } from "../state/annotationDraft";
import {
  canControl,
  canModifyCell,
  getEffectiveSpeed,
  hasRealHand,
  isCampaignRunning,
  useCellStore,
} from "../state/cellStore";
import { clearFault, resetScene, startTrial } from "../state/commands";
import { runWithErrorNotice } from "../state/notices";
import { useApiQuery } from "../state/queries";
import { buildRouteUrl } from "../state/route";
import { SelectField } from "../ui/SelectField";
import { type Guidance, getGuidance } from "./guidance";
import { NoticeBar } from "./NoticeBar";
import { PartPicker } from "./PartPicker";

function handleStartClick(event: MouseEvent<HTMLButtonElement>, unattended: boolean) {
  // If the button kept the focus, an accidental Space or Enter would start the arm again.
  event.currentTarget.blur();
  startTrial(unattended);
}

const selectPolicy = (name: string) =>
  runWithErrorNotice(() => unwrapResponse(api.PUT("/api/policy", { body: { name } })));

/** Shows the next step of the workflow, beside the controls that perform it. */
export function GuidancePanel() {
  const draft = useDraftStore();
  const { title, detail, severity, nextAction } = useCellStore(
    useShallow((cell) => getGuidance(cell, draft)),
  );
  const isOperator = useCellStore((cell) => cell.isViewOnly === false);
  const campaignId = useCellStore((cell) =>
    isCampaignRunning(cell) ? cell.status?.campaign?.id : undefined,
  );

  return (
    <section className="guidance" aria-label="What to do next">
      <div className="guidance-text">
        <div className="guidance-message" role="status" data-severity={severity}>
          <h2>{title}</h2>
          <p>{detail}</p>
        </div>
        <NoticeBar />
      </div>
      {isOperator && (
        <div className="guidance-actions">
          {nextAction === "clear" && (
            <button type="button" className="primary" onClick={clearFault}>
              Clear fault
            </button>
          )}
          {nextAction === "setup" && <a href={buildRouteUrl("setup")}>Go to Set-up</a>}
          {campaignId ? (
            <CampaignButtons id={campaignId} state="running" />
          ) : (
            <TrialButtons nextAction={nextAction} />
          )}
        </div>
      )}
    </section>
  );
}

function TrialButtons({ nextAction }: Pick<Guidance, "nextAction">) {
  const [unattended, setUnattended] = useState(false);
  const { data: policies } = useApiQuery(["policies"], () => api.GET("/api/policies"));
  const { isSimulated, isRealHand, maxSpeed, policy, speed, isModifiable, isControlAllowed } =
    useCellStore(
      useShallow((cell) => ({
        isSimulated: cell.status?.simulated,
        isRealHand: hasRealHand(cell),
        maxSpeed: cell.status?.hardware?.most_speed ?? 1,
        policy: cell.status?.policy,
        speed: getEffectiveSpeed(cell),
        isModifiable: canModifyCell(cell),
        isControlAllowed: canControl(cell),
      })),
    );
  return (
    <>
      {isRealHand && <LoadPartDialog isPrimary={nextAction === "reset"} />}
      {isSimulated && (
        <>
          <PartPicker disabled={!isModifiable} />
          <button
            type="button"
            className={nextAction === "reset" ? "primary" : undefined}
            title="A new grasp and start pose with the chosen part"
            disabled={!isModifiable}
            onClick={resetScene}
          >
            <RotateCcw /> Reset
          </button>
        </>
      )}
      <SelectField
        label="Policy"
        options={policies ?? []}
        value={policy}
        disabled={!isModifiable}
        onChange={selectPolicy}
      />
      <SelectField
        label="Speed"
        options={SPEED_LABELS}
        value={String(speed)}
        disabled={!isModifiable || maxSpeed < 1}
        onChange={(value) => useCellStore.setState({ speedFraction: Number(value) })}
      />
      <UnattendedCheckbox value={unattended} onChange={setUnattended} />
      {/* Enabled even when a trial cannot start, so that the server can report the blocker. */}
      <button
        type="button"
        className={nextAction === "start" ? "start-button primary" : "start-button"}
        disabled={!isControlAllowed}
        onClick={(event) => handleStartClick(event, unattended)}
      >
        <Play /> Start
      </button>
    </>
  );
}
