import type { Job } from "../../api/types";
import { Panel } from "../../ui/Panel";
import { getPartLabel } from "./ScoreList";
import { flattenConfig, formatSettingValue } from "./settings";
import { JOB_COLOURS, TrainingCurves } from "./TrainingCurves";

/** Overlays the jobs' curves, and lists their scores and the settings that differ. */
export function JobComparison({ jobs }: { jobs: Job[] }) {
  const columns = jobs.map(({ kind, engine, config, scores, trials, part_labels }) => {
    const scoreEntries = Object.entries(scores).map(([part, score]) => [
      `seated: ${getPartLabel(part, part_labels)}`,
      `${score.successes}/${score.episodes}`,
    ]);
    return { kind, engine, trials, ...flattenConfig(config), ...Object.fromEntries(scoreEntries) };
  });
  const rowKeys = [...new Set(columns.flatMap(Object.keys))].filter(
    (key) =>
      key.startsWith("seated: ") ||
      new Set(columns.map((column) => formatSettingValue(column[key]))).size > 1,
  );
  return (
    <Panel title="Comparison">
      <div className="job-content">
        <TrainingCurves jobs={jobs} />
      </div>
      <div className="scroll-area">
        <table>
          <thead>
            <tr>
              <th>What differs</th>
              {jobs.map(({ id, name }, index) => (
                <th key={id} style={{ color: `var(--${JOB_COLOURS[index]})` }}>
                  {id}. {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rowKeys.map((key) => (
              <tr key={key}>
                <th>{key}</th>
                {jobs.map(({ id }, index) => (
                  <td key={id}>{formatSettingValue(columns[index]?.[key]) || "–"}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
