import { type Box, type PromptPoint, ROLES, type Role } from "../../api/types";
import {
  type AnnotationDraft,
  applyEdit,
  beginEditing,
  getOtherRole,
  useDraftStore,
} from "../../state/annotationDraft";
import { type CellState, getCurrentStatus, isRunning, useCellStore } from "../../state/cellStore";
import { showNotice } from "../../state/notices";

/** Whether a part has a mask, or a pending edit that will produce one. */
export function hasMask(role: Role, draft: AnnotationDraft, cell: CellState): boolean {
  if (draft.pendingEdits.some((edit) => edit.role === role)) return true;
  if (draft.frozenFrame) return draft.frozenFrame.annotation[role].mask !== null;
  return cell.status?.[role]?.lost === false;
}

/** The part that the next click applies to. Undefined if both are tracked and none is selected. */
export function getActiveRole(draft: AnnotationDraft, cell: CellState): Role | undefined {
  if (isRunning(cell)) return undefined;
  return draft.role ?? ROLES.find((role) => !hasMask(role, draft, cell));
}

/** Returns the reason why the masks cannot be edited now, if there is one. */
function getEditBlocker(draft: AnnotationDraft, cell: CellState): string | undefined {
  if (!getCurrentStatus(cell)) return "Not connected. Wait for the page to reconnect.";
  if (isRunning(cell)) return "A trial is running. Stop it before changing a mask.";
  if (cell.pendingCommand) return "The cell is busy. Wait a moment, then click again.";
  if (!draft.frozenFrame && cell.streamState !== "live")
    return "Wait for a live picture, then click again.";
}

export function selectRole(role: Role) {
  const blocker = getEditBlocker(useDraftStore.getState(), useCellStore.getState());
  if (blocker) showNotice(blocker);
  else beginEditing(role);
}

/** Adds a point or a box, in image pixels, to the prompt of the active part. */
export function addPrompt(prompt: { point: PromptPoint } | { box: Box }) {
  const draft = useDraftStore.getState();
  const cell = useCellStore.getState();
  const blocker = getEditBlocker(draft, cell);
  if (blocker) return showNotice(blocker);
  const role = getActiveRole(draft, cell);
  if (!role) {
    return showNotice(
      "Both parts are tracked. To correct one, choose Object or Socket first.",
      "info",
    );
  }

  const otherRole = getOtherRole(role);
  const [roleHasMask, otherHasMask] = [hasMask(role, draft, cell), hasMask(otherRole, draft, cell)];
  if ("point" in prompt && !prompt.point.include) {
    // A part's first click activates the other part, but an exclusion refers to the last mask made.
    applyEdit({ role: !roleHasMask && otherHasMask ? otherRole : role, ...prompt }, role);
  } else {
    applyEdit({ role, ...prompt }, !roleHasMask && !otherHasMask ? otherRole : role);
  }
}
