import { useContext } from "react";
import type { Status } from "../api/types";
import type { StreamHealth } from "../ui/StreamViewport";
import { useCellStore } from "./cellStore";
import { FrameSourceContext } from "./frames";

const MAX_READING_AGE_S = 1;

/** Whether the displayed images of `device` are current, and whether the page is offline. */
export function useStreamHealth(device: keyof Status["ages"]): StreamHealth {
  const { isLive } = useContext(FrameSourceContext);
  const freshness = useCellStore(({ connectionState, streamState, status }) => {
    if (!isLive) return "recorded";
    if (streamState === "none") return "none";
    const ageS = status?.ages[device];
    const isCurrent = connectionState === "connected" && ageS != null && ageS < MAX_READING_AGE_S;
    return isCurrent ? streamState : "stale";
  });
  const isOffline = useCellStore(
    ({ connectionState }) => connectionState === "disconnected" || connectionState === "signed-out",
  );
  return { freshness, isOffline };
}
