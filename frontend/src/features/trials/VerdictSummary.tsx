import type { Trial } from "../../api/types";
import { formatVerdictStatus, getOutcomeDisplay } from "./outcomes";

export function OutcomeLabel({ trial }: { trial: Trial }) {
  const { label, severity } = getOutcomeDisplay(trial);
  return (
    <strong className="status-text" data-severity={severity}>
      {label}
    </strong>
  );
}

export function VerdictSummary({ trial }: { trial: Trial }) {
  return (
    <span>
      <OutcomeLabel trial={trial} />{" "}
      <span className="muted">
        {[trial.tag, formatVerdictStatus(trial)].filter(Boolean).join(" · ")}
      </span>
    </span>
  );
}
