import type { Estimate } from "../../api/types";
import { formatDecimal, toDegrees, toMillimetres } from "../../ui/format";

interface Props {
  time?: number;
  force?: number;
  estimate?: Estimate | null;
}

/** Displays `time` in seconds, `force` in newtons, and the policy's pose estimate. */
export function Readings({ time, force, estimate }: Props) {
  const readings = [
    ["Time", formatDecimal(time), "s"],
    ["Depth", formatDecimal(estimate && toMillimetres(estimate.depth)), "mm"],
    ["Offset", formatDecimal(estimate && toMillimetres(estimate.sideways)), "mm"],
    ["Turn", formatDecimal(estimate && toDegrees(estimate.turn)), "°"],
    ["Seated", estimate ? Math.round(estimate.seated * 100) : "–", "%"],
    ["Force", formatDecimal(force), "N"],
  ];
  return (
    <dl className="readings">
      {readings.map(([name, value, unit]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            {value} <small>{unit}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}
