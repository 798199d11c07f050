import type { ReactNode } from "react";
import type { Trial } from "../../api/types";
import { formatDateTime, formatDecimal, toDegrees, toMillimetres } from "../../ui/format";
import { Panel } from "../../ui/Panel";
import { ExclusionNote } from "./ExclusionNote";
import { formatConditions } from "./outcomes";
import { ReviewControls } from "./ReviewControls";
import { OutcomeLabel } from "./VerdictSummary";

const formatMeasurement = (
  value: number | null,
  unit: string,
  convert = (original: number) => original,
) => (value === null ? "–" : `${formatDecimal(convert(value))}${unit}`);

interface Props {
  trial: Trial;
  footnote?: string;
  children?: ReactNode;
}

/** Shows a trial's stored fields and its review controls. */
export function TrialCard({ trial, footnote, children }: Props) {
  const properties = {
    Part: trial.part,
    Policy: trial.blinded ? "blinded" : `${trial.policy} (${trial.policy_digest.slice(0, 6)})`,
    Started: formatDateTime(trial.started),
    Cell: formatConditions(trial),
    Ended: trial.reason ?? "–",
    Time: formatMeasurement(trial.duration, " s"),
    "Start tilt": formatMeasurement(trial.start_tilt, "°", toDegrees),
    Depth: formatMeasurement(trial.depth, " mm", toMillimetres),
    "Peak force": formatMeasurement(trial.peak_force, " N"),
    ...(trial.version && { Version: trial.version }),
  };
  return (
    <Panel title={`Trial ${trial.id}`} headerContent={<OutcomeLabel trial={trial} />}>
      {trial.outcome && <ReviewControls trial={trial} />}
      <ExclusionNote trial={trial} />
      <dl className="property-list">
        {Object.entries(properties).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {trial.outcome && (
        <footer>
          {children}
          {!trial.blinded && (
            <a href={`api/trials/${trial.id}/recording`} download>
              Download MCAP
            </a>
          )}
        </footer>
      )}
      {footnote && <footer className="muted">{footnote}</footer>}
    </Panel>
  );
}
