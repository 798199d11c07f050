import { useEffect, useState } from "react";
import { api, buildIdParams, unwrapResponse } from "../../api/client";
import type { Job } from "../../api/types";
import { useApiQuery, useQuery } from "../../state/queries";
import { buildRouteUrl, updateQuery, useRoute } from "../../state/route";
import { Panel } from "../../ui/Panel";
import { JobComparison } from "./JobComparison";
import { JobDetail } from "./JobDetail";
import { JOB_KIND_LABELS, JobForm } from "./JobForm";
import { JobStateLabel } from "./JobStateLabel";
import { formatTotalScore, getPartLabel, STANDARD_TRIALS } from "./ScoreList";
import { JOB_COLOURS } from "./TrainingCurves";
import "./training.css";

const REFRESH_INTERVAL_MS = 1500;

const formatParts = ({ config, part_labels }: Job) =>
  String(config.parts)
    .split(",")
    .map((name) => getPartLabel(name.trim(), part_labels))
    .join(", ");

/** The jobs that the URL selects. It selects the newest by default, and then keeps that one. */
function useSelectedJobs(jobs: Job[] | undefined) {
  const query = useRoute((route) => route.query.job);
  const newestId = jobs?.[0]?.id;
  useEffect(() => {
    if (!query && newestId) updateQuery({ job: String(newestId) });
  }, [query, newestId]);
  const selectedIds = query?.split(",").map(Number).filter(Number.isInteger) ?? [];
  // The list has only the newest jobs.
  const unlistedIds = jobs ? selectedIds.filter((id) => !jobs.some((job) => job.id === id)) : [];
  const { data: unlistedJobs = [], errorMessage } = useQuery(
    unlistedIds.length ? ["unlisted-jobs", unlistedIds.join()] : null,
    () =>
      Promise.all(
        unlistedIds.map((id) => unwrapResponse(api.GET("/api/jobs/{id}", buildIdParams(id)))),
      ),
    REFRESH_INTERVAL_MS,
  );
  const matchingJobs = [...(jobs ?? []), ...unlistedJobs].filter(({ id }) =>
    selectedIds.includes(id),
  );
  return { selectedJobs: matchingJobs.slice(0, JOB_COLOURS.length), selectionError: errorMessage };
}

export function TrainPage() {
  const { data: jobs, errorMessage } = useApiQuery(
    ["jobs"],
    () => api.GET("/api/jobs"),
    REFRESH_INTERVAL_MS,
  );
  const { selectedJobs, selectionError } = useSelectedJobs(jobs);
  const [form, setForm] = useState<{ key: number; sourceJob?: Job }>({ key: 0 });
  const selectedIds = selectedJobs.map(({ id }) => id);
  const teacherJobs =
    jobs?.filter(({ kind, state }) => kind === "teacher" && state === "done") ?? [];

  const toggleSelection = (id: number) =>
    updateQuery({
      job: (selectedIds.includes(id)
        ? selectedIds.filter((other) => other !== id)
        : [...selectedIds, id]
      ).join(),
    });

  function copySettings(sourceJob: Job) {
    setForm({ key: form.key + 1, sourceJob });
    document.querySelector("main")?.scrollTo(0, 0);
  }

  return (
    <div className="form-and-list">
      <JobForm
        key={form.key}
        sourceJob={form.sourceJob}
        teachers={teacherJobs.map(({ id }) => `job ${id}`)}
      />
      <div className="stack">
        {(errorMessage ?? selectionError) && (
          <p role="alert" className="status-text" data-severity="warning">
            {errorMessage ? `The jobs cannot be refreshed. ${errorMessage}` : selectionError}
          </p>
        )}
        {selectedJobs.length > 1 ? (
          <JobComparison jobs={selectedJobs} />
        ) : (
          selectedJobs[0] && (
            <JobDetail key={selectedJobs[0].id} job={selectedJobs[0]} onCopy={copySettings} />
          )
        )}
        {jobs?.length ? (
          <Panel
            title="Jobs"
            headerContent={<span className="muted">Tick several to compare them</span>}
          >
            <div className="scroll-area">
              <table>
                <tbody>
                  {jobs.map((job) => (
                    <tr key={job.id}>
                      <th>
                        <input
                          type="checkbox"
                          aria-label={`Show job ${job.id}`}
                          checked={selectedIds.includes(job.id)}
                          disabled={
                            selectedIds.length === JOB_COLOURS.length &&
                            !selectedIds.includes(job.id)
                          }
                          onChange={() => toggleSelection(job.id)}
                        />{" "}
                        <a href={buildRouteUrl("train", { job: String(job.id) })}>
                          {job.id}. {job.name}
                        </a>
                      </th>
                      <td>{JOB_KIND_LABELS[job.kind]}</td>
                      <td>{formatParts(job)}</td>
                      <td>
                        <JobStateLabel job={job} />
                      </td>
                      <td>
                        {job.state === "done" &&
                          job.kind !== "study" &&
                          `${formatTotalScore(job.scores)} seated${job.trials === STANDARD_TRIALS ? "" : " (non-standard)"}`}
                      </td>
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
          </Panel>
        ) : (
          jobs && <p className="empty-state">No jobs yet. Choose a part, and press Train.</p>
        )}
      </div>
    </div>
  );
}
