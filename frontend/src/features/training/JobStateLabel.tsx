import type { Job } from "../../api/types";

const STATE_SEVERITIES = {
  queued: "neutral",
  running: "info",
  done: "success",
  failed: "danger",
  cancelled: "neutral",
};

function formatJobState({ state, waiting, progress }: Job) {
  if (waiting) return "Waiting for the trial";
  if (state !== "running") return state.replace(/./, (first) => first.toUpperCase());
  if (!progress) return "Starting";
  const minutes = Math.ceil((progress.seconds_left ?? 0) / 60);
  return `Running: ${progress.stage} ${progress.done} of ${progress.steps} · about ${minutes} min left`;
}

export function JobStateLabel({ job }: { job: Job }) {
  return (
    <strong className="status-text" data-severity={STATE_SEVERITIES[job.state]}>
      {formatJobState(job)}
    </strong>
  );
}
