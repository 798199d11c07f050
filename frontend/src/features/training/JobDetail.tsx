import { useEffect, useRef } from "react";
import { api, buildIdParams } from "../../api/client";
import type { Job } from "../../api/types";
import { runWithErrorNotice, showNotice } from "../../state/notices";
import { runMutation, runMutationWithNotice, useApiQuery } from "../../state/queries";
import { updateQuery } from "../../state/route";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { Panel } from "../../ui/Panel";
import { JobStateLabel } from "./JobStateLabel";
import { ScoreList } from "./ScoreList";
import { TrainingCurves } from "./TrainingCurves";
import { TryPolicyButton } from "./TryPolicyButton";

export function JobDetail({ job, onCopy }: { job: Job; onCopy: (job: Job) => void }) {
  const { id, state, progress } = job;
  const isActive = state === "running" || state === "queued";
  const deleteJob = () =>
    runWithErrorNotice(async () => {
      await runMutation(api.DELETE("/api/jobs/{id}", buildIdParams(id)));
      updateQuery({ job: "" });
      showNotice(`Deleted job ${id}, “${job.name}”.`, "info");
    });
  return (
    <Panel title={`${id}. ${job.name}`} headerContent={<JobStateLabel job={job} />}>
      <div className="job-content">
        {state === "running" && progress && (
          <progress aria-label={progress.stage} value={progress.done} max={progress.steps} />
        )}
        {job.cause && (
          <p className="status-text" data-severity="danger">
            {job.cause}
          </p>
        )}
        {state === "done" && (
          <div>
            <p className="muted">Seated, in simulated {job.trials} with corrupted true masks</p>
            <ScoreList scores={job.scores} partLabels={job.part_labels} />
          </div>
        )}
        <TrainingCurves jobs={[job]} />
        <div className="clip-and-log">
          {job.clip && (
            <img src={`api/jobs/${id}/clip?made=${job.clip}`} alt="One simulated trial" />
          )}
          <JobLog job={job} />
        </div>
      </div>
      <footer>
        {job.policy && <TryPolicyButton name={job.policy} parts={String(job.config.parts)} />}
        {job.policy && <span className="muted">It is in the library as “{job.policy}”.</span>}
        {job.kind === "study" && state === "done" && (
          <>
            <a href={`api/jobs/${id}/report`} download>
              Download the report
            </a>
            <span className="muted">Its students are in the library, as “{job.name}-…”.</span>
          </>
        )}
        {isActive && (
          <ConfirmButton
            label="Cancel"
            question={`Cancel job ${id}, “${job.name}”? Its checkpoints are kept, so it can be resumed.`}
            confirmLabel="Cancel the job"
            onConfirm={() =>
              runMutationWithNotice(api.POST("/api/jobs/{id}/cancel", buildIdParams(id)))
            }
          />
        )}
        {isActive && <span className="muted">It goes on if this page is closed.</span>}
        {!isActive && state !== "done" && (
          <button
            type="button"
            onClick={() =>
              runMutationWithNotice(api.POST("/api/jobs/{id}/resume", buildIdParams(id)))
            }
          >
            Resume
          </button>
        )}
        <span className="spacer" />
        <button type="button" onClick={() => onCopy(job)}>
          Copy settings
        </button>
        {!isActive && (
          <ConfirmButton
            label="Delete"
            question={`Delete job ${id}, “${job.name}”? Its checkpoints, curves, scores and any report or separate teacher cannot be restored. Policies in the library stay.`}
            confirmLabel="Delete the job"
            onConfirm={deleteJob}
          />
        )}
      </footer>
    </Panel>
  );
}

function JobLog({ job: { id, state } }: { job: Job }) {
  const textarea = useRef<HTMLTextAreaElement>(null);
  const request = () => api.GET("/api/jobs/{id}/log", buildIdParams(id));
  const text = useApiQuery(["log", id, state], request, state === "running" ? 2000 : 0).data?.text;
  useEffect(() => {
    const element = textarea.current;
    if (element && text && document.activeElement !== element)
      element.scrollTop = element.scrollHeight;
  }, [text]);
  return (
    <textarea
      ref={textarea}
      aria-label="Log"
      readOnly
      value={text ?? ""}
      placeholder="Nothing logged yet."
    />
  );
}
