import { create } from "zustand";
import { InvalidFieldsError } from "../api/errors";
import { getTriggerButton, runWithPendingButton } from "../ui/pendingButtons";
import { getCurrentStatus, isCampaignRunning, isRunning, useCellStore } from "./cellStore";
import { clearFieldErrors, showFieldErrors } from "./fieldErrors";

const INFO_DURATION_MS = 5000;
const UNDO_INFO_DURATION_MS = 15_000;

interface Notice {
  text: string;
  severity: "info" | "warning" | "danger";
  /** Reverts the change that `text` reports. */
  undo?: () => unknown;
}

/** The message about the operator's last action, if there is one. */
export const useNoticeStore = create<{ notice: Notice | null }>(() => ({ notice: null }));

/** Replaces the current notice. An "info" notice expires; the others stay until dismissed. */
export function showNotice(
  text: string,
  severity: Notice["severity"] = "warning",
  undo?: Notice["undo"],
) {
  const notice = { text, severity, undo };
  useNoticeStore.setState({ notice });
  if (severity === "info") {
    setTimeout(
      () => useNoticeStore.getState().notice === notice && dismissNotice(),
      undo ? UNDO_INFO_DURATION_MS : INFO_DURATION_MS,
    );
  }
}

export function dismissNotice() {
  useNoticeStore.setState({ notice: null });
}

/**
 * Runs an operator's action, and shows its error: beside the fields of the form for invalid input,
 * otherwise as a notice. Call it synchronously from the event handler, so that the button that
 * triggered it is disabled until it ends.
 */
export async function runWithErrorNotice(action: () => unknown) {
  const button = getTriggerButton();
  const form = button?.form;
  dismissNotice();
  if (form) clearFieldErrors(form);
  try {
    await runWithPendingButton(button, action);
  } catch (error) {
    const hasFields = form && error instanceof InvalidFieldsError;
    const message = hasFields ? showFieldErrors(form, error) : (error as Error).message;
    if (message) showNotice(message);
  }
}

// An outdated notice must not cover a trial's outcome, a fault or a disconnection.
useCellStore.subscribe((cell, previous) => {
  const hasStateChanged =
    cell.connectionState !== previous.connectionState ||
    cell.status?.fault !== previous.status?.fault ||
    (isRunning(previous) && !isRunning(cell));
  const { notice } = useNoticeStore.getState();
  const isStopUnconfirmed = notice?.severity === "danger" && !getCurrentStatus(cell);
  // Trials end frequently in a campaign, and an accidental verdict must keep its Undo.
  const keepsUndo = notice?.undo && isCampaignRunning(cell);
  if (hasStateChanged && !isStopUnconfirmed && !keepsUndo) dismissNotice();
});
