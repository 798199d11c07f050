import { type CSSProperties, type ReactNode, useEffect, useRef } from "react";
import { useCellStore } from "../../state/cellStore";
import { reloadOnReconnect } from "../../state/reload";
import type { ChartLine } from "./series";

const MAX_LOAD_DELAY_MS = 1000;
// Loading Plotly blocks the main thread, which would stop an attended trial. So it loads before any
// trial, but after the first frame or table has rendered.
const plotlyModule = new Promise<void>((resolve) => {
  setTimeout(resolve, MAX_LOAD_DELAY_MS);
  useCellStore.subscribe((cell) => cell.streamState === "live" && resolve());
}).then(() => import("./plotly").catch(reloadOnReconnect));

interface Props {
  title: ReactNode;
  lines: ChartLine[];
  xMin: number;
  xMax: number;
  /** The upper limit of the y axis, unless a line exceeds it. */
  minYMax: number;
  /** The x value at which to draw a vertical cursor. */
  cursor?: number;
  /** The suffix of the x axis's tick labels. */
  xUnit?: string;
}

export function Chart({ title, lines, xMin, xMax, minYMax, cursor, xUnit = " s" }: Props) {
  const container = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = container.current as HTMLDivElement;
    // A ResizeObserver also fires when it starts observing, which draws the new lines.
    const observer = new ResizeObserver(() =>
      plotlyModule.then(({ plotLines }) => {
        if (element.isConnected) plotLines(element, lines, [xMin, xMax], minYMax, xUnit);
      }),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [lines, xMin, xMax, minYMax, xUnit]);

  useEffect(() => {
    const element = container.current as HTMLDivElement;
    return () => void plotlyModule.then(({ purge }) => purge(element));
  }, []);

  return (
    <figure className="chart">
      <figcaption>
        {title}
        {lines
          .filter(({ name }) => name)
          .map(({ name, colourName }) => (
            <span key={name} style={{ color: `var(--${colourName})` }}>
              {name}
            </span>
          ))}
      </figcaption>
      <div className="chart-area">
        <div ref={container} aria-hidden />
        {cursor !== undefined && (
          <i style={{ "--cursor-fraction": (cursor - xMin) / (xMax - xMin) } as CSSProperties} />
        )}
      </div>
    </figure>
  );
}
