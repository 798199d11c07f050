import { type FormEvent, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { api, unwrapResponse } from "../../api/client";
import type { components } from "../../api/schema";
import type { Job, JobKind } from "../../api/types";
import { useCellStore } from "../../state/cellStore";
import { runWithErrorNotice } from "../../state/notices";
import { runMutation, useApiQuery } from "../../state/queries";
import { updateQuery, useRoute } from "../../state/route";
import { Panel } from "../../ui/Panel";
import { SelectField } from "../../ui/SelectField";
import { DEFAULT_ENGINE, ENGINE_LABELS } from "./engines";
import { SettingsEditor } from "./SettingsEditor";
import {
  flattenConfig,
  formatSettingValue,
  type JsonSchema,
  listSettings,
  parseSettingValue,
  unflattenConfig,
} from "./settings";

type JobKinds = components["schemas"]["JobKinds"];

export const JOB_KIND_LABELS: Record<JobKind, string> = {
  finetune: "Fine-tune",
  train: "Train from nothing",
  teacher: "Teacher only",
  student: "Student only",
  eval: "Score",
  study: "Study",
};
const SUBMIT_LABELS: Partial<Record<JobKind, string>> = { eval: "Score", study: "Run the study" };
const SELECT_LABELS: Record<string, string> = {
  parts: "Part",
  policy: "Policy",
  teacher_of: "Teacher of",
  only: "Experiment",
};

interface Props {
  teachers: string[];
  /** The job whose settings fill the form initially. Without one, the URL's query does. */
  sourceJob?: Job;
}

export function JobForm(props: Props) {
  const { data: jobKinds, errorMessage } = useApiQuery(["job-kinds"], () =>
    api.GET("/api/job-kinds"),
  );
  return (
    <Panel title="New job">
      {jobKinds ? (
        <JobFields jobKinds={jobKinds} {...props} />
      ) : (
        <p className="empty-state">{errorMessage}</p>
      )}
    </Panel>
  );
}

function getInitialValues(jobKinds: JobKinds, sourceJob?: Job) {
  if (!sourceJob) {
    const { kind = "", job: _, ...texts } = useRoute.getState().query;
    return {
      kind: (Object.hasOwn(JOB_KIND_LABELS, kind) ? kind : "finetune") as JobKind,
      texts: texts as Record<string, string>,
      notes: [],
    };
  }
  const { id, kind, config } = sourceJob;
  const values = flattenConfig(config);
  // Defaults are left out, because they differ between kinds.
  const changedSettings = listSettings(jobKinds.schemas[kind] as JsonSchema).filter(
    ({ path, defaultValue }) =>
      path in values && formatSettingValue(values[path]) !== formatSettingValue(defaultValue),
  );
  const isSeedRounded = Number(values.seed) > Number.MAX_SAFE_INTEGER;
  return {
    kind,
    texts: Object.fromEntries(
      changedSettings.map(({ path }) => [path, formatSettingValue(values[path])]),
    ),
    notes: [
      `Copied from job ${id}.`,
      ...(isSeedRounded ? ["Its seed is too large to copy exactly, so enter it again."] : []),
    ],
  };
}

function JobFields({ jobKinds, teachers, sourceJob }: Props & { jobKinds: JobKinds }) {
  const { data: policies = [] } = useApiQuery(["policies"], () => api.GET("/api/policies"));
  const partNames = useCellStore(
    useShallow((cell) => cell.status?.parts.map(({ name }) => name) ?? []),
  );
  const [initialValues] = useState(() => getInitialValues(jobKinds, sourceJob));
  const [kind, setKind] = useState(initialValues.kind);
  const [fieldTexts, setFieldTexts] = useState(initialValues.texts);
  const [computeTarget, setComputeTarget] = useState({
    engine: sourceJob?.engine === DEFAULT_ENGINE ? "" : (sourceJob?.engine ?? ""),
    cluster: sourceJob?.cluster ?? "",
  });
  const [notes, setNotes] = useState<string[]>(initialValues.notes);

  const schema = jobKinds.schemas[kind] as JsonSchema;
  const settings = listSettings(schema);
  const setFieldText = (path: string, text: string) =>
    setFieldTexts({ ...fieldTexts, [path]: text });
  const options: Record<string, string[]> = {
    parts: ["trained", "paper", "held-out", ...partNames],
    policy: policies,
    teacher_of: [...policies, ...teachers],
  };

  const applyCellSettings = () =>
    runWithErrorNotice(async () => {
      const { config, notes } = await unwrapResponse(api.GET("/api/job-settings-for-cell"));
      const texts = Object.entries(flattenConfig(config)).map(([path, value]) => [
        path,
        formatSettingValue(value),
      ]);
      setFieldTexts({ ...fieldTexts, ...Object.fromEntries(texts) });
      setNotes(notes);
    });

  function handleSubmit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const changedSettings = settings.filter(
      ({ path, defaultValue }) =>
        path in fieldTexts && fieldTexts[path] !== formatSettingValue(defaultValue),
    );
    const values = changedSettings.map(({ path, schema }) => [
      path,
      parseSettingValue(fieldTexts[path] as string, schema),
    ]);
    const body = {
      kind,
      config: unflattenConfig(Object.fromEntries(values)),
      name: String(new FormData(event.currentTarget).get("name")).trim() || null,
      engine: (kind !== "eval" && computeTarget.engine) || null,
      cluster: computeTarget.cluster || null,
    };
    runWithErrorNotice(async () => {
      const job = await runMutation(api.POST("/api/jobs", { body }));
      updateQuery({ job: String(job.id) });
      setNotes([]);
      document.querySelector("main")?.scrollTo(0, 0);
    });
  }

  const { [DEFAULT_ENGINE]: defaultEngineLabel, ...otherEngineLabels } = ENGINE_LABELS;
  const unavailableTargetHints = [
    !jobKinds.engines.length &&
      "Isaac Gym needs an NVIDIA GPU, and --isaac LABEL PYTHON with a Python 3.8 that has it.",
    !jobKinds.clusters.length && "A Ray cluster needs --clusters LABEL ADDRESS.",
  ].filter(Boolean);

  return (
    <form className="form" onSubmit={handleSubmit}>
      <div className="row">
        <SelectField
          label="Kind"
          options={JOB_KIND_LABELS}
          value={kind}
          onChange={(value) => setKind(value as JobKind)}
        />
        {settings
          .filter(({ path }) => path in SELECT_LABELS)
          .map(({ path, schema, defaultValue }) => (
            <SelectField
              key={path}
              name={`config.${path}`}
              label={SELECT_LABELS[path] as string}
              options={options[path] ?? schema.enum ?? []}
              value={fieldTexts[path] ?? formatSettingValue(defaultValue)}
              onChange={(text) => setFieldText(path, text)}
            />
          ))}
      </div>
      <p className="muted">{schema.description}</p>
      <div className="row">
        <label className="field">
          <span>Name</span>
          <input name="name" maxLength={100} placeholder="Optional" />
        </label>
        <SelectField
          label="Physics"
          name="engine"
          emptyLabel={defaultEngineLabel}
          options={{
            ...otherEngineLabels,
            ...Object.fromEntries(jobKinds.engines.map((engine) => [engine, engine])),
          }}
          disabled={kind === "eval"}
          value={kind === "eval" ? "" : computeTarget.engine}
          onChange={(engine) => setComputeTarget({ ...computeTarget, engine })}
        />
        <SelectField
          label="Runs on"
          name="cluster"
          emptyLabel="This computer"
          options={jobKinds.clusters}
          value={computeTarget.cluster}
          onChange={(cluster) => setComputeTarget({ ...computeTarget, cluster })}
        />
      </div>
      {unavailableTargetHints.length > 0 && (
        <p className="muted">{unavailableTargetHints.join(" ")} Give those to pegboard serve.</p>
      )}
      <div>
        <SettingsEditor settings={settings} fieldTexts={fieldTexts} onChange={setFieldText} />
      </div>
      {schema.properties?.sensors && kind !== "study" && (
        <button type="button" onClick={applyCellSettings}>
          Train for this cell: fill in its camera, touch and lag
        </button>
      )}
      <p role="status">{notes.join(" ")}</p>
      <button type="submit" className="primary">
        {SUBMIT_LABELS[kind] ?? "Train"}
      </button>
    </form>
  );
}
