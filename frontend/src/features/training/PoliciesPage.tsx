import { api } from "../../api/client";
import type { PolicyEntry } from "../../api/types";
import { runWithErrorNotice, showNotice } from "../../state/notices";
import { runMutation, useApiQuery } from "../../state/queries";
import { buildQueryString, buildRouteUrl } from "../../state/route";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { Panel } from "../../ui/Panel";
import { ENGINE_LABELS } from "./engines";
import { ImportPolicy } from "./ImportPolicy";
import { ScoreList } from "./ScoreList";
import { TryPolicyButton } from "./TryPolicyButton";
import "./training.css";

export function PoliciesPage() {
  const { data: policies, errorMessage } = useApiQuery(
    ["library"],
    () => api.GET("/api/library"),
    10_000,
  );
  return (
    <>
      <ImportPolicy policies={policies ?? []} />
      {errorMessage && <p className="empty-state">{errorMessage}</p>}
      <div className="policy-cards">
        {policies?.map((policy) => (
          <PolicyCard key={`${policy.name} ${policy.digest}`} policy={policy} />
        ))}
      </div>
    </>
  );
}

function PolicyCard({ policy }: { policy: PolicyEntry }) {
  const { name, problem: loadError, lineage, sheets, digest } = policy;
  const versionLabel = (
    <span className="muted">{`${policy.shipped ? "shipped · " : ""}${digest.slice(0, 6)}`}</span>
  );
  const deletePolicy = () =>
    runWithErrorNotice(async () => {
      await runMutation(api.DELETE("/api/library", { params: { query: { name } } }));
      showNotice(`Deleted the policy “${name}”.`, "info");
    });
  const deleteButton = !policy.shipped && (
    <ConfirmButton
      label="Delete"
      question={`Delete the policy “${name}”? Its directory cannot be restored, so export it first to keep a copy. Its trials stay.`}
      confirmLabel="Delete the policy"
      onConfirm={deletePolicy}
    />
  );
  if (loadError) {
    return (
      <Panel title={name}>
        <p className="job-content status-text" data-severity="danger">
          {loadError}
        </p>
        {deleteButton && <footer>{deleteButton}</footer>}
      </Panel>
    );
  }
  const properties = {
    Lineage: [
      ...lineage.map((parent) => `${parent.name} (${parent.digest.slice(0, 6)})`),
      name,
    ].join(" → "),
    Inputs: policy.inputs.join(", ").replaceAll("_", " "),
    Trained: `${lineage.length ? "further" : "from nothing"}, on ${policy.parts === "trained" ? "the six built-in training parts" : policy.parts}, in ${ENGINE_LABELS[policy.engine] ?? "Isaac Gym"}${policy.version ? `, by Pegboard ${policy.version}` : ""}`,
  };
  return (
    <Panel title={name} headerContent={versionLabel}>
      <dl className="property-list">
        {Object.entries(properties).map(([term, description]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{description}</dd>
          </div>
        ))}
      </dl>
      <div className="job-content spacer">
        {sheets.map(({ source, trials, verified, scores, part_labels }) => (
          <div key={source}>
            <p className="muted">
              Scores from {source}, in {trials}
            </p>
            {!verified && (
              <p className="status-text" data-severity="warning">
                Unverified: the manifest has no digest that ties these scores to these weights.
              </p>
            )}
            <ScoreList scores={scores} partLabels={part_labels} />
          </div>
        ))}
      </div>
      <footer>
        <TryPolicyButton name={name} parts={policy.parts} />
        <a href={buildRouteUrl("train", { policy: name })}>Fine-tune</a>
        <a href={buildRouteUrl("train", { kind: "eval", policy: name })}>Score</a>
        <a href={`api/library/bundle.zip${buildQueryString({ name })}`} download>
          Export
        </a>
        <span className="spacer" />
        {deleteButton}
      </footer>
    </Panel>
  );
}
