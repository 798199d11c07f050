import { useShallow } from "zustand/react/shallow";
import { api, unwrapResponse } from "../api/client";
import { getCurrentStatus, useCellStore } from "../state/cellStore";
import { runWithErrorNotice, showNotice } from "../state/notices";
import { SharePopover } from "./SharePopover";

type ControlAction = "ask" | "keep" | "release";

let lastAction: ControlAction | undefined;

const createActionHandler = (action: ControlAction) => () =>
  runWithErrorNotice(() => {
    lastAction = action;
    return unwrapResponse(api.POST("/api/control", { body: { action } }));
  });

// Reports what another page did to this page's request for control, or to its control.
useCellStore.subscribe((cell, previousCell) => {
  const [control, previousControl] = [
    getCurrentStatus(cell)?.control,
    getCurrentStatus(previousCell)?.control,
  ];
  if (control?.holder !== previousControl?.holder && control?.holder === cell.viewerNumber) {
    lastAction = undefined;
  }
  if (!control?.holder || !previousControl || control.holder === cell.viewerNumber) return;
  if (previousControl.holder === cell.viewerNumber) {
    if (lastAction !== "release") showNotice(`Page ${control.holder} has taken over control.`);
  } else if (previousControl.asker === cell.viewerNumber && control.asker !== cell.viewerNumber) {
    if (lastAction === "keep") return;
    showNotice(
      control.asker
        ? `Page ${control.asker} has asked for control too, which replaced your request.`
        : `Page ${control.holder} declined your request for control.`,
    );
  }
});

const useControlState = () =>
  useCellStore(
    useShallow((cell) => ({ ...getCurrentStatus(cell)?.control, viewerNumber: cell.viewerNumber })),
  );

/** Shows which page holds control, with the button to take, request or release it. */
export function ControlOwnership() {
  const { holder, asker, may_take, viewerNumber } = useControlState();
  if (holder === undefined) return null;
  const isRequestPending = asker === viewerNumber && !may_take;
  const [holderText, buttonLabel, handleClick] =
    holder === null
      ? ["", "Take control", createActionHandler("ask")]
      : holder === viewerNumber
        ? ["You have control", "Release", createActionHandler("release")]
        : [
            `Page ${holder} has control`,
            isRequestPending
              ? "Stop asking"
              : asker === viewerNumber
                ? "Take over"
                : "Ask for control",
            createActionHandler(isRequestPending ? "keep" : "ask"),
          ];
  return (
    <div className="control-ownership">
      <span className="muted">{holderText}</span>
      <button type="button" onClick={handleClick}>
        {buttonLabel}
      </button>
      <SharePopover />
    </div>
  );
}

/** Shown to the page that holds control while another page requests it. */
export function ControlRequestBanner() {
  const { holder, asker, viewerNumber } = useControlState();
  if (holder !== viewerNumber || !asker) return null;
  return (
    <section className="control-request" aria-label="Request for control">
      <p role="alert">Page {asker} asks for control.</p>
      <button type="button" onClick={createActionHandler("keep")}>
        Keep it
      </button>
      <button type="button" className="primary" onClick={createActionHandler("release")}>
        Hand over
      </button>
    </section>
  );
}
