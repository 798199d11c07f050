import { memo, useMemo, useState } from "react";
import { Chart } from "./Chart";
import { buildChartLines, type MotionSeries, TWIST_AXES } from "./series";
import "./monitor.css";

/** Plots the estimated position error, the force, and one twist axis before and after the guard. */
export const MotionCharts = memo(
  ({ series, cursor }: { series: MotionSeries; cursor?: number }) => {
    const [axisIndex, setAxisIndex] = useState(2);
    const lines = useMemo(() => buildChartLines(series, axisIndex), [series, axisIndex]);
    const xMin = Math.floor(series.ticks[0]?.time ?? 0);
    const axisProps = {
      xMin,
      xMax: Math.max(xMin + 5, Math.ceil(series.ticks.at(-1)?.time ?? 0)),
      cursor,
    };
    const axisSelect = (
      <select
        aria-label="Axis of the action"
        value={axisIndex}
        onChange={(event) => setAxisIndex(Number(event.target.value))}
      >
        {TWIST_AXES.map((name, index) => (
          <option key={name} value={index}>
            {name}, {index < 3 ? "mm/s" : "°/s"}
          </option>
        ))}
      </select>
    );
    return (
      <div className="charts">
        <Chart title="Estimated, mm" lines={lines.error} minYMax={10} {...axisProps} />
        <Chart title="Force, N" lines={lines.force} minYMax={10} {...axisProps} />
        <Chart title={axisSelect} lines={lines.action} minYMax={10} {...axisProps} />
      </div>
    );
  },
);
