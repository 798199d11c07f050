import { useMemo } from "react";
import { api, buildIdParams, unwrapResponse } from "../../api/client";
import type { Job } from "../../api/types";
import { useQuery } from "../../state/queries";
import { Chart } from "../monitor/Chart";

export const JOB_COLOURS = ["info", "force", "success", "object", "socket", "danger"];

/** Plots each metric of `jobs` against the step of its training stage. */
export function TrainingCurves({ jobs }: { jobs: Job[] }) {
  const jobIds = jobs.map(({ id }) => id);
  const { data: curves } = useQuery(
    ["curves", jobIds.join(), jobs.map(({ state }) => state).join()],
    async () => {
      const curvesByJob = await Promise.all(
        jobIds.map((id) => unwrapResponse(api.GET("/api/jobs/{id}/curves", buildIdParams(id)))),
      );
      return curvesByJob.flatMap((jobCurves, jobIndex) =>
        jobCurves.map((curve) => ({ ...curve, jobIndex })),
      );
    },
    jobs.some(({ state }) => state === "running") ? 2000 : 0,
  );
  const charts = useMemo(
    () =>
      [...new Set(curves?.map(({ name }) => name))].map((name) => ({
        name,
        lines: (curves ?? [])
          .filter((curve) => curve.name === name)
          .map(({ steps, values, jobIndex }) => ({
            name: "",
            x: steps,
            y: values,
            colourName: JOB_COLOURS[jobIndex] as string,
          })),
      })),
    [curves],
  );
  return (
    <div className="curves">
      {charts.map(({ name, lines }) => (
        <Chart
          key={name}
          title={name.replace("/", ": ").replaceAll("_", " ")}
          lines={lines}
          xMin={0}
          xMax={Math.max(2, ...lines.flatMap(({ x }) => x))}
          minYMax={/seated|share/.test(name) ? 1 : 0}
          xUnit=""
        />
      ))}
    </div>
  );
}
