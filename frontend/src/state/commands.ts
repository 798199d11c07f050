import { api, buildIdParams, unwrapResponse } from "../api/client";
import type { CampaignPlan } from "../api/types";
import { acceptDraft } from "./annotationDraft";
import {
  type CellState,
  getCurrentStatus,
  getEffectiveSpeed,
  isCampaignRunning,
  isMoving,
  useCellStore,
} from "./cellStore";
import { stopJog } from "./jog";
import { dismissNotice, runWithErrorNotice, showNotice } from "./notices";
import { reconnectStream } from "./stream";

const STOP_TIMEOUT_MS = 2000;

let stopCount = 0;

/** Stops all motion. It uses HTTP, not the WebSocket, so that it never queues behind frames. */
export async function stopMotion() {
  stopCount += 1;
  const wasActive = isMoving(useCellStore.getState()) || isCampaignRunning(useCellStore.getState());
  const reportUnconfirmedStop = (reason: string) => {
    showNotice(
      `Stop is not confirmed. If the arm moves, use its emergency stop. ${reason}`,
      "danger",
    );
    reconnectStream();
  };
  const timeoutTimer = setTimeout(
    reportUnconfirmedStop,
    STOP_TIMEOUT_MS,
    "The server is not answering.",
  );
  try {
    const stopRequest = unwrapResponse(
      api.POST("/api/stop", { keepalive: true, priority: "high" }),
    );
    stopJog();
    await stopRequest;
    if (wasActive) dismissNotice();
    else showNotice("The arm has been told to stop.", "info");
  } catch (error) {
    reportUnconfirmedStop((error as Error).message);
  } finally {
    clearTimeout(timeoutTimer);
  }
}

/** Accepts any masks being edited, then starts a trial. */
export const startTrial = (unattended: boolean) =>
  runMotionCommand(acceptDraft, () => {
    const { viewerId } = useCellStore.getState();
    const speed = getEffectiveSpeed(useCellStore.getState());
    return unwrapResponse(
      api.POST("/api/trials", { body: { viewer: viewerId, speed, unattended } }),
    );
  });

const requestResume = (campaignId: number, unattended: boolean) =>
  unwrapResponse(
    api.POST("/api/campaigns/{id}/resume", { ...buildIdParams(campaignId), body: { unattended } }),
  );

export const resumeCampaign = (campaignId: number, unattended: boolean) =>
  runMotionCommand(acceptDraft, () => requestResume(campaignId, unattended).then(showLivePage));

export function startCampaign(plan: CampaignPlan, unattended: boolean) {
  let campaignId = 0;
  const createCampaign = async () => {
    ({ id: campaignId } = await unwrapResponse(api.POST("/api/campaigns", { body: plan })));
  };
  return runMotionCommand(createCampaign, () =>
    requestResume(campaignId, unattended).then(showLivePage),
  );
}

function showLivePage() {
  location.hash = "#/live";
}

/** Runs a scripted move. It is not exclusive, because the response arrives only when it ends. */
export const moveArm = (path: "/api/arm/retract" | "/api/arm/go-to-start") =>
  runWithErrorNotice(async () => {
    const { outcome, reason } = await unwrapResponse(api.POST(path));
    if (outcome !== "fault") showNotice(reason, outcome === "failure" ? "warning" : "info");
  });

/** Awaits `prepare`, then calls `startMotion` unless Stop was pressed in the meantime. */
function runMotionCommand(prepare: () => Promise<unknown>, startMotion: () => Promise<unknown>) {
  return runExclusive("start", async () => {
    const initialStopCount = stopCount;
    await prepare();
    if (stopCount !== initialStopCount) return;
    await startMotion();
    // The Stop request may have reached the server before the start request.
    if (stopCount !== initialStopCount) await stopMotion();
  });
}

/** Resets the simulated scene, with the selected part if there is one. */
export const resetScene = () =>
  runExclusive("reset", async () => {
    const body = { part: useCellStore.getState().nextPartName, keep_masks: true };
    await unwrapResponse(api.POST("/api/sim/reset", { body }));
    useCellStore.setState({ nextPartName: null });
  });

export const clearFault = () =>
  runWithErrorNotice(() => unwrapResponse(api.POST("/api/fault/clear")));

/** Runs `command`, or rejects it if another is pending. A queued start would move the arm late. */
function runExclusive(
  commandName: NonNullable<CellState["pendingCommand"]>,
  command: () => Promise<void>,
) {
  return runWithErrorNotice(async () => {
    const cell = useCellStore.getState();
    if (!getCurrentStatus(cell)) throw new Error("Not connected. Wait for the page to reconnect.");
    if (cell.pendingCommand === "start")
      throw new Error("A trial is already starting. Stop cancels it.");
    if (cell.pendingCommand === "reset")
      throw new Error("The scene is being reset. Wait for the new one.");
    useCellStore.setState({ pendingCommand: commandName });
    await command().finally(() => useCellStore.setState({ pendingCommand: null }));
  });
}
