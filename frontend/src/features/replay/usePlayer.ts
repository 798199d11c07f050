import { useEffect, useMemo, useRef, useState } from "react";
import { api, unwrapResponse } from "../../api/client";
import { useCellStore } from "../../state/cellStore";
import { FrameSource } from "../../state/frames";
import { showNotice } from "../../state/notices";
import { updateQuery, useRoute } from "../../state/route";

/** Playback state of a recording, and the frame source that publishes its current frame. */
export function usePlayer(trialId: number, frameTimesS: number[]) {
  const lastFrameIndex = Math.max(frameTimesS.length - 1, 0);
  const clampIndex = (index: number) => Math.max(0, Math.min(index, lastFrameIndex));
  const [frameIndex, setFrameIndex] = useState(() =>
    clampIndex(Number(useRoute.getState().query.frame) || 0),
  );
  const [isPlaying, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  const frameSource = useMemo(() => new FrameSource(false), []);
  const view = useCellStore((cell) => cell.viewMode);

  // One request at a time, skipping superseded ones, so that scrubbing builds no backlog.
  const latestRequest = useRef({ frameIndex, view });
  const requestQueue = useRef(Promise.resolve());
  useEffect(() => {
    const request = { frameIndex, view };
    latestRequest.current = request;
    requestQueue.current = requestQueue.current.then(async () => {
      if (latestRequest.current !== request || !frameTimesS.length) return;
      const params = { path: { id: trialId, index: frameIndex }, query: { view } };
      await unwrapResponse(
        api.GET("/api/trials/{id}/frames/{index}", { params, parseAs: "arrayBuffer" }),
      )
        .then((buffer) => frameSource.publish(buffer))
        .catch((error: Error) => showNotice(error.message));
    });
  }, [trialId, frameIndex, view, frameSource, frameTimesS.length]);

  useEffect(() => {
    if (!isPlaying) return;
    const [startTimeMs, startPositionS] = [
      performance.now(),
      frameTimesS[latestRequest.current.frameIndex] ?? 0,
    ];
    const timer = setInterval(() => {
      const positionS = startPositionS + (speed * (performance.now() - startTimeMs)) / 1000;
      setFrameIndex(frameTimesS.findLastIndex((time) => time <= positionS));
      if (positionS >= (frameTimesS.at(-1) ?? 0)) setPlaying(false);
    }, 30);
    return () => clearInterval(timer);
  }, [isPlaying, speed, frameTimesS]);

  useEffect(() => {
    // Debounced, because browsers rate-limit `history.replaceState`.
    const timer = setTimeout(
      () => updateQuery({ frame: frameIndex ? String(frameIndex) : "" }),
      300,
    );
    return () => clearTimeout(timer);
  }, [frameIndex]);

  return {
    frameSource,
    frameIndex,
    lastFrameIndex,
    time: frameTimesS[frameIndex] ?? 0,
    isPlaying,
    speed,
    setSpeed,
    seek(targetIndex: number) {
      setPlaying(false);
      setFrameIndex(clampIndex(targetIndex));
    },
    togglePlayback() {
      if (frameIndex === lastFrameIndex) setFrameIndex(0);
      setPlaying(!isPlaying);
    },
  };
}
