import { useEffect, useState } from "react";
import { api, buildIdParams } from "../../api/client";
import { getCurrentStatus, isMoving, useCellStore } from "../../state/cellStore";
import { useApiQuery } from "../../state/queries";
import { hasGpu } from "../../ui/gpu";
import { Panel } from "../../ui/Panel";
import { MotionCharts } from "./MotionCharts";
import { Readings } from "./Readings";
import { computeNorm, type MotionSeries } from "./series";

// Plotly redraws a whole chart each time.
const REDRAW_INTERVAL_MS = hasGpu ? 200 : 1000;
/** 30 s of status messages at 10 Hz. The bound keeps the redraw time constant. */
const MAX_SAMPLE_COUNT = 300;
const EMPTY_SERIES: MotionSeries = { ticks: [], steps: [] };

/** Collects the series of the current motion, or keeps the last one that this page observed. */
function useLiveSeries(): MotionSeries | null {
  const [displayedSeries, setDisplayedSeries] = useState<MotionSeries | null>(null);
  useEffect(() => {
    let series = EMPTY_SERIES;
    let startTimeMs = 0;
    let redrawTimer = 0;
    const unsubscribe = useCellStore.subscribe((cell, previous) => {
      const { status } = cell;
      if (!status || status === previous.status || !isMoving(cell)) return;
      // Between a campaign's trials, keep the last trial's series instead of the return motion.
      if (!status.trial && status.campaign?.state === "running") return;
      if (!isMoving(previous) || status.trial?.id !== previous.status?.trial?.id) {
        [series, startTimeMs] = [EMPTY_SERIES, performance.now()];
      }
      const time = status.trial?.elapsed ?? (performance.now() - startTimeMs) / 1000;
      const estimate = status.trial?.estimate;
      series = {
        ticks: [...series.ticks, { time, ...status.drive }].slice(-MAX_SAMPLE_COUNT),
        steps: [...series.steps, ...(estimate ? [{ time, estimate }] : [])].slice(
          -MAX_SAMPLE_COUNT,
        ),
      };
      redrawTimer ||= setTimeout(() => {
        redrawTimer = 0;
        setDisplayedSeries(series);
      }, REDRAW_INTERVAL_MS);
    });
    return () => {
      unsubscribe();
      clearTimeout(redrawTimer);
    };
  }, []);
  return displayedSeries;
}

export function LiveMonitor() {
  const liveSeries = useLiveSeries();
  const lastTrialId = useCellStore((cell) =>
    liveSeries || cell.isViewOnly || isMoving(cell) ? undefined : cell.status?.last_trial?.id,
  );
  const { data: recordedSeries } = useApiQuery(lastTrialId ? ["timeline", lastTrialId] : null, () =>
    api.GET("/api/trials/{id}/timeline", buildIdParams(lastTrialId ?? 0)),
  );
  return (
    <Panel title="Monitor" gridArea="monitor" headerContent={<LiveReadings />}>
      <MotionCharts series={liveSeries ?? recordedSeries ?? EMPTY_SERIES} />
    </Panel>
  );
}

function LiveReadings() {
  const status = useCellStore(getCurrentStatus);
  const force = status ? computeNorm(status.drive.force) : undefined;
  return (
    <Readings time={status?.trial?.elapsed} estimate={status?.trial?.estimate} force={force} />
  );
}
