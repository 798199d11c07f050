import { useState } from "react";
import { useShallow } from "zustand/react/shallow";
import type { Trial } from "../../api/types";
import { useCellStore } from "../../state/cellStore";
import { buildRouteUrl } from "../../state/route";
import { Panel } from "../../ui/Panel";
import { ExclusionNote } from "./ExclusionNote";
import { ReviewControls } from "./ReviewControls";
import { OutcomeLabel } from "./VerdictSummary";

export function LastTrialPanel() {
  const latestTrial = useCellStore(useShallow((cell) => cell.status?.last_trial));
  // In a campaign the next trial may end while a note is being typed about this one.
  const [pinnedTrial, setPinnedTrial] = useState<Trial | null>(null);
  const trial = pinnedTrial && pinnedTrial.id !== latestTrial?.id ? pinnedTrial : latestTrial;
  if (!trial) return null;
  return (
    <Panel
      title={`Trial ${trial.id}`}
      headerContent={
        <>
          <OutcomeLabel trial={trial} />
          <a href={buildRouteUrl("replay", { trial: String(trial.id) })}>Replay</a>
        </>
      }
    >
      <p className="reason">{trial.reason}</p>
      <ExclusionNote trial={trial} />
      <ReviewControls
        trial={trial}
        onTyping={(isTyping) => setPinnedTrial(isTyping ? trial : null)}
      />
    </Panel>
  );
}
