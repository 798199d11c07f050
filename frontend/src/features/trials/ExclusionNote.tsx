import type { Trial } from "../../api/types";
import { buildRouteUrl } from "../../state/route";

/** Explains why the results exclude a trial. Renders nothing if they include it. */
export function ExclusionNote({ trial }: { trial: Trial }) {
  if (trial.continues === null) {
    return (
      trial.timing_fault && (
        <p className="reason">
          The computer or a sensor was too slow, so the results count it only if you give a verdict.
        </p>
      )
    );
  }
  const url = buildRouteUrl("history", { trial: String(trial.continues) });
  return (
    <p className="reason">
      Continues <a href={url}>trial {trial.continues}</a>, so the results do not count it.
    </p>
  );
}
