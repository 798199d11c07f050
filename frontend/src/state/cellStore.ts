import { create } from "zustand";
import type { Status, ViewMode } from "../api/types";

/** The page's view of the robot cell: the server's status, and this page's own selections. */
export interface CellState {
  connectionState: "connecting" | "connected" | "disconnected" | "signed-out";
  /** The last status received. It is stale unless `connectionState` is "connected". */
  status: Status | null;
  /** The ID that the server assigned to this page's WebSocket. Requests carry it in a header. */
  viewerId: string | null;
  /** The number that identifies this page to other pages, as in "Page 2 has control". */
  viewerNumber: number | null;
  /** Whether this session can only watch and stop. Null until the server's hello message. */
  isViewOnly: boolean | null;
  /** The speed of the next trial, as a fraction of the guard's speed limits. */
  speedFraction: number;
  /** Whether frames are arriving. "none" until the current page has drawn its first frame. */
  streamState: "none" | "live" | "stale";
  /** The requested view: raw sensor images, or the policy's inputs. */
  viewMode: ViewMode;
  /** The part selected in the part picker, until a reset loads it. */
  nextPartName: string | null;
  /** The exclusive command whose request is in flight. */
  pendingCommand: "start" | "reset" | null;
}

export const useCellStore = create<CellState>(() => ({
  connectionState: "connecting",
  status: null,
  viewerId: null,
  viewerNumber: null,
  isViewOnly: null,
  speedFraction: Number(sessionStorage.getItem("speed") ?? 1),
  streamState: "none",
  viewMode: sessionStorage.getItem("view") === "policy" ? "policy" : "raw",
  nextPartName: null,
  pendingCommand: null,
}));

/** Returns the status, or null while disconnected, when it may be stale. */
export const getCurrentStatus = (cell: CellState) =>
  cell.connectionState === "connected" ? cell.status : null;

/** Whether a trial is running. */
export const isRunning = (cell: CellState) => getCurrentStatus(cell)?.state === "running";

/** Whether a trial or any other motion is in progress. */
export const isMoving = (cell: CellState) =>
  isRunning(cell) || getCurrentStatus(cell)?.state === "moving";

export const isCampaignRunning = (cell: CellState) =>
  getCurrentStatus(cell)?.campaign?.state === "running";

export const hasRealHand = (cell: CellState) => !!cell.status?.hardware?.real.includes("hand");

/**
 * Returns the speed fraction that is both displayed and sent with a trial: the selected one, capped
 * by the limit that applies until set-up is complete.
 */
export const getEffectiveSpeed = (cell: CellState) =>
  Math.min(cell.speedFraction, cell.status?.hardware?.most_speed ?? 1);

/** Whether this page holds control, or would acquire it with its next command. */
export function canControl(cell: CellState) {
  const control = getCurrentStatus(cell)?.control;
  return (
    !cell.isViewOnly && !!control && (control.holder ?? cell.viewerNumber) === cell.viewerNumber
  );
}

/** Whether this page can control the cell, and no motion, campaign or command is in progress. */
export const canModifyCell = (cell: CellState) =>
  canControl(cell) && !isMoving(cell) && !isCampaignRunning(cell) && cell.pendingCommand === null;

// The speed is persisted so that a reload does not restore full speed.
useCellStore.subscribe(({ speedFraction, viewMode }, previous) => {
  if (speedFraction !== previous.speedFraction)
    sessionStorage.setItem("speed", String(speedFraction));
  if (viewMode !== previous.viewMode) sessionStorage.setItem("view", viewMode);
});
