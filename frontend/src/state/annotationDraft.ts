import { create } from "zustand";
import { api, buildIdParams, unwrapResponse } from "../api/client";
import type { Annotation, Box, MaskSelection, Prompt, PromptPoint, Role } from "../api/types";
import { type CellState, isMoving, useCellStore } from "./cellStore";
import { dismissNotice, runWithErrorNotice, showNotice } from "./notices";

export type AnnotationTool = "include" | "exclude" | "box";

/** One change to a part's segmentation prompt. An edit with only a `role` clears the prompt. */
export interface PromptEdit {
  role: Role;
  point?: PromptPoint;
  box?: Box;
  candidate?: number;
}

/** The masks being edited on a frozen frame. */
export interface AnnotationDraft {
  frozenFrame: { annotation: Annotation; image: ImageBitmap } | null;
  /** The part that clicks apply to. Null until editing begins. */
  role: Role | null;
  tool: AnnotationTool;
  /** Edits whose segmentation result has not arrived. */
  pendingEdits: PromptEdit[];
  /** The undo stack, oldest first. */
  history: { role: Role; previousSelection: MaskSelection }[];
  /** The number of queued requests, including those that are not edits. */
  queuedRequestCount: number;
}

const EMPTY_DRAFT: AnnotationDraft = {
  frozenFrame: null,
  role: null,
  tool: "include",
  pendingEdits: [],
  history: [],
  queuedRequestCount: 0,
};

export const useDraftStore = create<AnnotationDraft>(() => EMPTY_DRAFT);
const { getState: getDraft, setState: updateDraft } = useDraftStore;

export const getOtherRole = (role: Role): Role => (role === "object" ? "socket" : "object");

let requestQueue = Promise.resolve();
let abortController = new AbortController();

/** Serializes requests, because each prompt extends the previous response. */
function enqueueRequest(task: (signal: AbortSignal) => Promise<unknown>) {
  const { signal } = abortController;
  dismissNotice();
  updateDraft({ queuedRequestCount: getDraft().queuedRequestCount + 1 });
  requestQueue = requestQueue.then(async () => {
    try {
      if (!signal.aborted) await task(signal);
    } catch (error) {
      if (!signal.aborted) showNotice((error as Error).message);
    }
    if (signal.aborted) return;
    updateDraft({ queuedRequestCount: getDraft().queuedRequestCount - 1 });
    if (!getDraft().frozenFrame && getDraft().queuedRequestCount === 0) resetDraft();
  });
}

function resetDraft() {
  abortController.abort();
  abortController = new AbortController();
  updateDraft(EMPTY_DRAFT);
}

async function captureFrame(signal: AbortSignal) {
  const annotation = await unwrapResponse(api.POST("/api/annotations", { signal }));
  const jpeg = await unwrapResponse(
    api.GET("/api/annotations/{id}/image", {
      ...buildIdParams(annotation.id),
      parseAs: "blob",
      signal,
    }),
  );
  const frozenFrame = { annotation, image: await createImageBitmap(jpeg) };
  signal.throwIfAborted();
  updateDraft({ frozenFrame });
  return frozenFrame;
}

async function submitPrompt(role: Role, body: Prompt, signal: AbortSignal) {
  const { annotation, image } = getDraft().frozenFrame ?? (await captureFrame(signal));
  const selection = await unwrapResponse(
    api.PUT(`/api/annotations/{id}/${role}`, { ...buildIdParams(annotation.id), body, signal }),
  );
  signal.throwIfAborted();
  updateDraft({ frozenFrame: { annotation: { ...annotation, [role]: selection }, image } });
}

const getPrompt = ({ points, box, candidate, edit_tracked }: MaskSelection): Prompt => ({
  points,
  box,
  candidate,
  edit_tracked,
});

/** Point prompts edit a tracked mask. A box specifies the part's extent, so it makes a new mask. */
function buildEditedPrompt({ points, box, edit_tracked }: MaskSelection, edit: PromptEdit): Prompt {
  if (edit.point) return { points: [...points, edit.point], box, edit_tracked };
  if (edit.box) return { points, box: edit.box };
  if (edit.candidate !== undefined) return { points, box, candidate: edit.candidate, edit_tracked };
  return {};
}

/** Selects the part to edit, and freezes the current frame if none is frozen. */
export function beginEditing(role: Role) {
  updateDraft({ role });
  enqueueRequest(async (signal) => getDraft().frozenFrame ?? captureFrame(signal));
}

/** Queues `edit`. Later clicks apply to `nextRole`, unless the edit fails. */
export function applyEdit(edit: PromptEdit, nextRole: Role = edit.role) {
  const { role } = edit;
  updateDraft({ role: nextRole, pendingEdits: [...getDraft().pendingEdits, edit] });
  enqueueRequest(async (signal) => {
    try {
      const previousSelection = (getDraft().frozenFrame ?? (await captureFrame(signal))).annotation[
        role
      ];
      await submitPrompt(role, buildEditedPrompt(previousSelection, edit), signal);
      updateDraft({ history: [...getDraft().history, { role, previousSelection }] });
    } catch (error) {
      if (!signal.aborted) updateDraft({ role });
      throw error;
    } finally {
      updateDraft({ pendingEdits: getDraft().pendingEdits.filter((other) => other !== edit) });
    }
  });
}

export function undoEdit() {
  enqueueRequest(async (signal) => {
    const { history, frozenFrame } = getDraft();
    const lastEdit = history.at(-1);
    if (!lastEdit || !frozenFrame) return;
    await submitPrompt(lastEdit.role, getPrompt(lastEdit.previousSelection), signal);
    updateDraft({ role: lastEdit.role, history: history.slice(0, -1) });
  });
}

let isAccepting = false;

/** Sends the edited masks to the tracker. Does nothing if none are being edited. */
export async function acceptDraft() {
  const { frozenFrame, queuedRequestCount } = getDraft();
  if (queuedRequestCount > 0)
    throw new Error("A mask is still being made. Check it first, then try again.");
  if (!frozenFrame) return;
  isAccepting = true;
  try {
    await unwrapResponse(
      api.POST("/api/annotations/{id}/accept", buildIdParams(frozenFrame.annotation.id)),
    );
  } finally {
    isAccepting = false;
  }
  resetDraft();
}

export function discardDraft() {
  const annotation = getDraft().frozenFrame?.annotation;
  resetDraft();
  return runWithErrorNotice(
    () =>
      annotation &&
      unwrapResponse(api.DELETE("/api/annotations/{id}", buildIdParams(annotation.id))),
  );
}

function describeInterruption(cell: CellState, previous: CellState) {
  if (isMoving(cell)) return "the arm began to move";
  if (previous.connectionState !== "connected") return "the connection was lost";
  if (cell.status?.state === "starting" || cell.status?.scene !== previous.status?.scene) {
    return "the scene was reset";
  }
  return "another page or a script changed the masks";
}

// The server holds one annotation, which a reset, a restart or another viewer can end. Any motion
// also discards the draft, because a moving arm must be shown live.
useCellStore.subscribe((cell, previous) => {
  const id = getDraft().frozenFrame?.annotation.id;
  const hasEnded =
    id !== undefined && previous.status?.annotation === id && cell.status?.annotation !== id;
  if (!hasEnded && !(getDraft().role && isMoving(cell))) return;
  const hasEdits = getDraft().history.length + getDraft().pendingEdits.length > 0;
  resetDraft();
  // This page's own Accept, Start and Reset end the annotation too.
  if (hasEdits && !isAccepting && !cell.pendingCommand) {
    showNotice(`Your mask edits were discarded, because ${describeInterruption(cell, previous)}.`);
  }
});
