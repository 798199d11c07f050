import { useShallow } from "zustand/react/shallow";
import { getCurrentStatus, useCellStore } from "../../state/cellStore";
import { Panel } from "../../ui/Panel";
import { CampaignButtons } from "./CampaignButtons";

/** Shows a paused campaign on the Live page, where the operator resolves the cause of the pause. */
export function PausedCampaignPanel() {
  const { id, state, done, total, name, unattended } = useCellStore(
    useShallow((cell) => {
      const { id, state, done, total, plan, unattended } = getCurrentStatus(cell)?.campaign ?? {};
      return { id, state, done, total, name: plan?.name, unattended };
    }),
  );
  if (!id || state !== "paused") return null;
  return (
    <Panel
      title={`${id}. ${name}`}
      headerContent={
        <span className="muted">
          Paused at {done} of {total}
        </span>
      }
    >
      <footer>
        <CampaignButtons id={id} state={state} unattended={unattended} />
      </footer>
    </Panel>
  );
}
