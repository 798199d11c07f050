import type { Trial } from "../../api/types";

export const OUTCOME_DISPLAYS = {
  running: { label: "Running", severity: "info" },
  success: { label: "Success", severity: "success" },
  failure: { label: "Failure", severity: "warning" },
  stopped: { label: "Stopped", severity: "neutral" },
  fault: { label: "Fault", severity: "danger" },
} as const;

export const SPEED_LABELS = { 1: "Full", "0.5": "50%", "0.25": "25%" };

/** Returns the label and severity of the outcome. The operator's verdict takes precedence. */
export const getOutcomeDisplay = (trial: Trial) =>
  OUTCOME_DISPLAYS[trial.verdict ?? trial.outcome ?? "running"];

/** Describes how the operator's verdict relates to the automatic outcome, or returns "". */
export function formatVerdictStatus({ verdict, outcome, provisional }: Trial): string {
  if (!verdict) return provisional ? "provisional" : "";
  return verdict === outcome ? "confirmed" : `overruled; the cell said ${outcome}`;
}

export const formatConditions = ({ simulated, speed, disturbed, continues }: Trial) =>
  [
    simulated ? "simulated" : "real",
    speed < 1 && `${speed * 100}% speed`,
    disturbed && "disturbed",
    continues !== null && `continues ${continues}`,
  ]
    .filter(Boolean)
    .join(", ");
