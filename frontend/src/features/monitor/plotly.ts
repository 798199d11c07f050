import Plotly from "plotly.js-basic-dist-min";
import { getThemeColour } from "../../ui/theme";
import type { ChartLine } from "./series";

export function plotLines(
  element: HTMLElement,
  lines: ChartLine[],
  xRange: number[],
  minYMax: number,
  xUnit: string,
) {
  const values = lines.flatMap((line) => line.y.filter((value) => value !== null));
  const [yMin, yMax] = [Math.min(0, ...values), Math.max(minYMax, ...values)];
  const axisDefaults = {
    gridcolor: getThemeColour("border"),
    zeroline: false,
    nticks: 4,
    fixedrange: true,
  };
  return Plotly.react(
    element,
    lines.map(({ name, x, y, colourName, dashed }) => ({
      name,
      x,
      y,
      mode: "lines",
      line: { color: getThemeColour(colourName), width: 1.5, dash: dashed ? "dot" : "solid" },
    })),
    {
      width: element.clientWidth,
      height: element.clientHeight,
      // The cursor's position in monitor.css depends on these margins.
      margin: { l: 34, r: 10, t: 4, b: 20 },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      font: {
        family: getComputedStyle(element).fontFamily,
        size: 11,
        color: getThemeColour("muted"),
      },
      showlegend: false,
      xaxis: { ...axisDefaults, ticksuffix: xUnit, showgrid: false, range: xRange },
      yaxis: { ...axisDefaults, range: [yMin - 0.05 * (yMax - yMin), yMax + 0.05 * (yMax - yMin)] },
    },
    { staticPlot: true },
  );
}

export const { purge } = Plotly;
