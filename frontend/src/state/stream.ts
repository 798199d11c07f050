import { api } from "../api/client";
import type { ServerMessage, ViewerMessage } from "../api/types";
import { useCellStore } from "./cellStore";
import { receiveFrame } from "./frames";
import { useRoute } from "./route";

const RECONNECT_DELAY_MS = 1000;
// The server sends a status at 10 Hz, so this detects a lost connection long before TCP does.
const MESSAGE_TIMEOUT_MS = 2000;
const HANDSHAKE_TIMEOUT_MS = 10_000;
const WATCHDOG_GRACE_MS = 250;

let socket: WebSocket | null = null;
let watchdogTimer: number | undefined;

/** Opens the WebSocket and keeps it open. Reconnecting sends nothing that could move the arm. */
export function connectStream() {
  const url = new URL("api/stream", location.href);
  // The view-only link, opened in an operator's browser, redirects here and affects only its tab.
  if (new URLSearchParams(location.search).has("view-only")) url.search = "view-only";
  url.protocol = url.protocol.replace("http", "ws");
  socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  socket.onmessage = handleMessage;
  socket.onclose = reconnectStream;
  resetWatchdog(HANDSHAKE_TIMEOUT_MS);
}

/**
 * Closes the WebSocket, which stops any attended trial of this page, and reconnects as a new
 * viewer.
 */
export async function reconnectStream() {
  if (!socket) return;
  clearTimeout(watchdogTimer);
  socket.onmessage = socket.onclose = null;
  socket.close();
  socket = null;
  if (useCellStore.getState().connectionState === "connected")
    useCellStore.setState({ connectionState: "disconnected" });

  // Browsers hide the status code of a failed WebSocket handshake, so an HTTP request fetches it.
  const result = await api
    .GET("/api/status", { signal: AbortSignal.timeout(MESSAGE_TIMEOUT_MS) })
    .catch(() => null);
  useCellStore.setState({
    connectionState: result?.response.status === 401 ? "signed-out" : "disconnected",
  });
  setTimeout(connectStream, RECONNECT_DELAY_MS);
}

function resetWatchdog(timeoutMs: number) {
  clearTimeout(watchdogTimer);
  // The grace period lets messages that queued behind a blocked main thread be handled first.
  watchdogTimer = setTimeout(() => {
    watchdogTimer = setTimeout(reconnectStream, WATCHDOG_GRACE_MS);
  }, timeoutMs);
}

async function handleMessage({ data }: MessageEvent<string | ArrayBuffer>) {
  resetWatchdog(MESSAGE_TIMEOUT_MS);
  if (typeof data !== "string") {
    const sourceSocket = socket;
    const sequence = await receiveFrame(data);
    if (socket === sourceSocket) sendMessage({ type: "ack", sequence });
    return;
  }
  const message: ServerMessage = JSON.parse(data);
  if (message.type === "hello") {
    useCellStore.setState({
      viewerId: message.viewer,
      viewerNumber: message.number,
      isViewOnly: message.view_only,
    });
    updateFrameSubscription();
  } else {
    // The heartbeat is sent from the main thread, so that the server treats a page that is too
    // unresponsive to press Stop as lost.
    sendMessage({ type: "alive" });
    useCellStore.setState({ connectionState: "connected", status: message });
  }
}

function sendMessage(message: ViewerMessage) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** Tells the server which view to stream, or none if no frames are visible. */
function updateFrameSubscription() {
  const { viewMode, isViewOnly } = useCellStore.getState();
  const needsFrames =
    !document.hidden && (isViewOnly || ["live", "setup"].includes(useRoute.getState().page));
  sendMessage({ type: "watch", view: needsFrames ? viewMode : null });
}

useRoute.subscribe((route, previous) => {
  if (route.page === previous.page) return;
  useCellStore.setState({ streamState: "none" });
  updateFrameSubscription();
});
document.addEventListener("visibilitychange", updateFrameSubscription);
useCellStore.subscribe((cell, previous) => {
  if (cell.viewMode !== previous.viewMode) updateFrameSubscription();
});
