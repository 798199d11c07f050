import type { Setup } from "../../api/types";
import { toMillimetres } from "../../ui/format";
import { Panel } from "../../ui/Panel";

type Range = readonly number[];

/** Converts polar coordinates about the socket to SVG millimetres, where y points down. */
function polarToSvg(degrees: number, metres: number) {
  const angle = (degrees * Math.PI) / 180;
  return [Math.cos(angle), -Math.sin(angle)].map((component) => component * toMillimetres(metres));
}

function buildSectorPath(
  [startDegrees = 0, endDegrees = 0]: Range,
  [innerRadiusM = 0, outerRadiusM = 0]: Range,
) {
  const buildArc = (metres: number, sweep: number) =>
    `A${toMillimetres(metres)},${toMillimetres(metres)} 0 0 ${sweep}`;
  return `M${polarToSvg(startDegrees, innerRadiusM)} ${buildArc(innerRadiusM, 0)} ${polarToSvg(endDegrees, innerRadiusM)} L${polarToSvg(endDegrees, outerRadiusM)} ${buildArc(outerRadiusM, 1)} ${polarToSvg(startDegrees, outerRadiusM)}Z`;
}

const formatRange = (range: Range, scale = 1) =>
  range.map((bound) => String(Math.round(bound * scale)).replace("-", "−")).join(" to ");

/** Draws the camera positions that the selected policy was trained for, and the actual position. */
export function CameraMountingPanel({ mounting }: { mounting: Setup["mounting"] }) {
  const { trained, actual, objection: blocker } = mounting;
  const projections = [
    { name: "From above", key: "bearing_degrees", viewBox: "-330 -290 860 580" },
    { name: "From the side", key: "elevation_degrees", viewBox: "-330 -450 860 580" },
  ] as const;
  return (
    <Panel title="Where to mount the camera">
      <div className="mounting">
        {projections.map(({ name, key, viewBox }) => {
          const [x, y] = actual ? polarToSvg(actual[key], actual.distance) : [];
          return (
            <figure key={name}>
              <svg
                viewBox={viewBox}
                role="img"
                aria-label={`The camera's zone, ${name.toLowerCase()}`}
              >
                <path className="zone" d={buildSectorPath(trained[key], trained.distance)} />
                <path className="line" d="M-310,0H500" />
                <rect className="socket" x={-35} y={-20} width={70} height={40} />
                <text x={0} y={90} textAnchor="middle">
                  socket
                </text>
                <text x={-320} y={-30}>
                  ← base
                </text>
                {actual && (
                  <circle data-severity={blocker ? "danger" : "success"} cx={x} cy={y} r={20} />
                )}
              </svg>
              <figcaption>
                {name}: {formatRange(trained[key])}°
              </figcaption>
            </figure>
          );
        })}
        <p>
          Across the socket from the arm's base, {formatRange(trained.distance, 1000)} mm from it,
          upright, and aimed 55 mm above it.{" "}
          <strong className="status-text" data-severity={blocker ? "danger" : "success"}>
            {blocker ?? (actual && "The camera is in that zone.")}
          </strong>
        </p>
      </div>
    </Panel>
  );
}
