import { api, buildIdParams } from "../../api/client";
import type { Campaign } from "../../api/types";
import { useCellStore } from "../../state/cellStore";
import { runMutationWithNotice, useApiQuery } from "../../state/queries";
import { buildRouteUrl } from "../../state/route";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { formatDateTime, toMillimetres } from "../../ui/format";
import { Panel } from "../../ui/Panel";
import { CampaignButtons } from "./CampaignButtons";
import { CampaignForm } from "./CampaignForm";
import "./campaigns.css";

const STATE_DISPLAYS = {
  running: { label: "Running", severity: "info" },
  paused: { label: "Paused", severity: "warning" },
  done: { label: "Done", severity: "success" },
  cancelled: { label: "Ended early", severity: "neutral" },
};

export function CampaignsPage() {
  const { data: campaigns, errorMessage } = useApiQuery(["campaigns"], () =>
    api.GET("/api/campaigns"),
  );
  const emptyMessage =
    campaigns?.length === 0 && "None yet. A campaign runs each part with each policy.";
  return (
    <div className="form-and-list">
      <CampaignForm />
      <div className="stack">
        {(errorMessage || emptyMessage) && (
          <p className="empty-state">{errorMessage || emptyMessage}</p>
        )}
        {campaigns?.map((campaign) => (
          <CampaignCard key={campaign.id} campaign={campaign} />
        ))}
      </div>
    </div>
  );
}

function CampaignCard({ campaign }: { campaign: Campaign }) {
  const { id, plan, state, done, total, counts, blinded } = campaign;
  const message = useCellStore(({ status }) =>
    status?.campaign?.id === id ? status.campaign.message : campaign.message,
  );
  const deletedCount = done - Object.values(counts).reduce((sum, count) => sum + count);
  const query = { campaign: String(id) };
  const settings = [
    campaign.seed !== null && `seed ${campaign.seed}`,
    `starts within ${+toMillimetres(plan.spread).toFixed(1)} mm`,
    formatDateTime(campaign.created),
    blinded && "blinded",
  ];
  return (
    <Panel
      title={`${id}. ${plan.name}`}
      headerContent={
        <strong className="status-text" data-severity={STATE_DISPLAYS[state].severity}>
          {STATE_DISPLAYS[state].label}
        </strong>
      }
    >
      <div className="campaign">
        <progress aria-label="Trials done" value={done} max={total} />
        <p>
          {done} of {total} trials. Successes {counts.success}, failures {counts.failure}, stops{" "}
          {counts.stopped}, faults {counts.fault}
          {deletedCount > 0 && `, deleted ${deletedCount}`}. {message}
        </p>
        <p className="muted">
          {plan.parts.map((part) => part.name).join(", ")} × {plan.policies.join(", ")} ×{" "}
          {plan.trials} · {settings.filter(Boolean).join(" · ")}
        </p>
      </div>
      <footer>
        <a href={buildRouteUrl("history", query)}>Trials</a>
        <a href={buildRouteUrl("results", query)}>Table</a>
        <span className="spacer" />
        <CampaignButtons id={id} state={state} unattended={campaign.unattended} />
        {blinded && (state === "done" || state === "cancelled") && (
          <ConfirmButton
            label="Reveal"
            question="Give your verdicts first: from now on, each trial shows its policy."
            confirmLabel="Reveal the policies"
            onConfirm={() =>
              runMutationWithNotice(api.POST("/api/campaigns/{id}/reveal", buildIdParams(id)))
            }
          />
        )}
      </footer>
    </Panel>
  );
}
