import type { Estimate, TwistTelemetry } from "../../api/types";
import { toDegrees, toMillimetres } from "../../ui/format";

type Timestamped<Fields> = Fields & { time: number };

/** The samples of one motion, live or recorded. Times are in seconds from its start. */
export interface MotionSeries {
  /** Control-loop samples. */
  ticks: Timestamped<TwistTelemetry>[];
  /** Policy samples. */
  steps: Timestamped<{ estimate: Estimate }>[];
  /** Another policy's outputs for the same recorded inputs. */
  rerun?: Timestamped<{ estimate: Estimate; twist: number[] }>[];
}

export interface ChartLine {
  name: string;
  /** The name of a colour variable in base.css. */
  colourName: string;
  dashed?: boolean;
  x: number[];
  y: (number | null)[];
}

export const TWIST_AXES = ["vx", "vy", "vz", "ωx", "ωy", "ωz"];

export const computeNorm = (vector: number[]) => Math.hypot(...vector);

function buildLine<Row extends { time: number }>(
  name: string,
  colourName: string,
  rows: Row[],
  getValue: (row: Row) => number | undefined,
): ChartLine {
  return {
    name,
    colourName,
    x: rows.map((row) => row.time),
    y: rows.map((row) => getValue(row) ?? null),
  };
}

/** Builds the lines in mm, N, and mm/s or °/s. `axisIndex` is an index into `TWIST_AXES`. */
export function buildChartLines({ ticks, steps, rerun }: MotionSeries, axisIndex: number) {
  const getComponent = (twist: number[]) =>
    (axisIndex < 3 ? toMillimetres : toDegrees)(twist[axisIndex] ?? 0);
  const rerunLine = rerun && {
    ...buildLine("rerun", "object", rerun, (step) => getComponent(step.twist)),
    dashed: true,
  };
  return {
    error: [
      buildLine("depth", "info", steps, (step) => toMillimetres(step.estimate.depth)),
      buildLine("offset", "success", steps, (step) => toMillimetres(step.estimate.sideways)),
    ],
    force: [buildLine("wrist", "force", ticks, (tick) => computeNorm(tick.force))],
    action: [
      buildLine("asked", "text", ticks, (tick) => getComponent(tick.wanted)),
      buildLine("guarded", "socket", ticks, (tick) => getComponent(tick.sent)),
      ...(rerunLine ? [rerunLine] : []),
    ],
  };
}
