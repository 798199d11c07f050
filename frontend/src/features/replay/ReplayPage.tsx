import { useId, useMemo, useRef, useState } from "react";
import useSWRImmutable from "swr/immutable";
import { api, buildIdParams, unwrapResponse } from "../../api/client";
import type { Timeline, Trial } from "../../api/types";
import { FrameSourceContext } from "../../state/frames";
import { useApiQuery } from "../../state/queries";
import { useRoute } from "../../state/route";
import { formatDecimal } from "../../ui/format";
import { Panel } from "../../ui/Panel";
import { SelectField } from "../../ui/SelectField";
import { useCameraImage } from "../camera/useCameraImage";
import { CloudPanel } from "../clouds/CloudPanel";
import { MotionCharts } from "../monitor/MotionCharts";
import { Readings } from "../monitor/Readings";
import { computeNorm } from "../monitor/series";
import { TouchPanel } from "../touch/TouchPanel";
import { TrialCard } from "../trials/TrialCard";
import { PlaybackControls } from "./PlaybackControls";
import { usePlayer } from "./usePlayer";
import "./replay.css";

/** Actions that differ by less than this fraction of full scale differ only by rounding. */
const ACTION_TOLERANCE = 1e-4;

export function ReplayPage() {
  const trialId = useRoute(({ query }) => Number(query.trial));
  const trialQuery = useApiQuery(["trial", trialId], () =>
    api.GET("/api/trials/{id}", buildIdParams(trialId)),
  );
  const isRunning = trialQuery.data?.outcome === null;
  const timelineQuery = useApiQuery(isRunning ? null : ["timeline", trialId], () =>
    api.GET("/api/trials/{id}/timeline", buildIdParams(trialId)),
  );
  if (trialQuery.data && timelineQuery.data) {
    return <Replay key={trialId} trial={trialQuery.data} timeline={timelineQuery.data} />;
  }
  if (isRunning) {
    return (
      <p className="empty-state">
        Trial {trialId} is still running. Its replay opens when it ends.
      </p>
    );
  }
  return (
    <p className="empty-state">
      {trialQuery.errorMessage ?? timelineQuery.errorMessage ?? "Opening the recording…"}
    </p>
  );
}

function Replay({ trial, timeline }: { trial: Trial; timeline: Timeline }) {
  const player = usePlayer(trial.id, timeline.frames);
  const { data: policies = [] } = useApiQuery(["policies"], () => api.GET("/api/policies"));
  const [policy, setPolicy] = useState("");
  // A policy may be deleted and its name reused, so a rerun is cached only while this is mounted.
  const mountId = useId();
  const { data: rerun, error } = useSWRImmutable(
    policy && `rerun ${mountId} ${policy}`,
    () =>
      unwrapResponse(
        api.POST("/api/trials/{id}/rerun", { ...buildIdParams(trial.id), body: { policy } }),
      ),
    { shouldRetryOnError: false },
  );
  const series = useMemo(() => ({ ...timeline, rerun: rerun?.steps }), [timeline, rerun]);
  const isElapsed = ({ time }: { time: number }) => time <= player.time;
  const tick = timeline.ticks.findLast(isElapsed);
  const estimate = timeline.steps.findLast(isElapsed)?.estimate;
  const maxDifference = rerun?.largest_difference ?? 0;
  const rerunSummary =
    maxDifference < ACTION_TOLERANCE
      ? "It gives the recorded actions."
      : `Its actions differ by up to ${Math.round(100 * maxDifference)}% of full scale.`;

  return (
    <FrameSourceContext value={player.frameSource}>
      <div className="dashboard">
        <PlaybackControls player={player}>
          {timeline.truncated && <TruncationWarning trial={trial} timeline={timeline} />}
        </PlaybackControls>
        <RecordedCamera isEmpty={!timeline.frames.length} />
        <CloudPanel />
        <Panel
          title="Monitor"
          gridArea="monitor"
          headerContent={
            <Readings
              time={player.time}
              estimate={estimate}
              force={tick && computeNorm(tick.force)}
            />
          }
        >
          <MotionCharts series={series} cursor={player.time} />
        </Panel>
        <TouchPanel isBlinded={trial.blinded} />
        <div className="sidebar">
          <TrialCard trial={trial} />
          <Panel title="Another policy">
            <div className="panel-body">
              <SelectField
                label="Run on the recorded inputs"
                emptyLabel="None"
                options={policies}
                value={policy}
                onChange={setPolicy}
              />
              <p role="status">
                {policy && (error?.message ?? (rerun ? rerunSummary : "Running it…"))}
              </p>
            </div>
          </Panel>
          <Panel title="Events">
            <ol className="panel-body events">
              {timeline.events.map(({ time, kind, detail }) => (
                <li key={`${time} ${kind}`}>
                  <button
                    type="button"
                    onClick={() =>
                      player.seek(timeline.frames.findLastIndex((frameTime) => frameTime <= time))
                    }
                  >
                    {formatDecimal(time)} s
                  </button>
                  {kind}
                  {detail && `: ${detail}`}
                </li>
              ))}
            </ol>
          </Panel>
        </div>
      </div>
    </FrameSourceContext>
  );
}

function TruncationWarning({ trial, timeline }: { trial: Trial; timeline: Timeline }) {
  const endTimeS = Math.max(timeline.ticks.at(-1)?.time ?? 0, timeline.frames.at(-1) ?? 0);
  return (
    <p role="alert" className="status-text" data-severity="warning">
      This recording is incomplete: it ends at {formatDecimal(endTimeS)} s
      {trial.duration !== null && `, and the trial lasted ${formatDecimal(trial.duration)} s`}.
    </p>
  );
}

function RecordedCamera({ isEmpty }: { isEmpty: boolean }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useCameraImage(canvas);
  return (
    <Panel title="Camera" gridArea="camera">
      <div className="stream-viewport recorded">
        <canvas ref={canvas} role="img" aria-label="Recorded camera picture" />
        <span className="stream-badge" data-severity="warning">
          {isEmpty ? "This trial ended before its first picture" : "Replay, not live"}
        </span>
      </div>
    </Panel>
  );
}
