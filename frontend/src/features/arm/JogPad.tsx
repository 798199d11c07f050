import type { KeyboardEvent, MouseEvent } from "react";
import {
  canControl,
  getCurrentStatus,
  isCampaignRunning,
  isRunning,
  useCellStore,
} from "../../state/cellStore";
import { startJog, useJogStore } from "../../state/jog";

const AXES = ["X", "Y", "Z", "Rx", "Ry", "Rz"];
const JOG_DIRECTIONS = AXES.flatMap((name, axisIndex) =>
  [-1, 1].map((sign) => ({ label: `${name}${sign < 0 ? "−" : "+"}`, axisIndex, sign })),
);
/** The arrow keys match the image of a camera that faces the arm's base across the socket. */
const KEY_BINDINGS: Record<string, string> = {
  ArrowUp: "X−",
  ArrowDown: "X+",
  ArrowLeft: "Y−",
  ArrowRight: "Y+",
  PageDown: "Z−",
  PageUp: "Z+",
};

/** Handles keys only while a jog button has the focus, so that scrolling never moves the arm. */
function handleKeyDown(event: KeyboardEvent, focusedLabel: string) {
  const requestedLabel = event.key === " " ? focusedLabel : KEY_BINDINGS[event.key];
  const jog = JOG_DIRECTIONS.find(({ label }) => label === requestedLabel);
  if (!jog || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!event.repeat) startJog(jog.label, jog.axisIndex, jog.sign);
}

/** A long touch would open the context menu, which ends the jog. */
function suppressContextMenu(event: MouseEvent) {
  event.preventDefault();
  event.stopPropagation();
}

export function JogPad() {
  const activeLabel = useJogStore((jog) => jog.activeJog?.label);
  const canJog = useCellStore(
    (cell) =>
      canControl(cell) &&
      !isRunning(cell) &&
      !isCampaignRunning(cell) &&
      !getCurrentStatus(cell)?.fault,
  );
  return (
    <fieldset
      className="jog-pad"
      aria-label="Jog"
      disabled={!canJog}
      onContextMenu={suppressContextMenu}
    >
      {JOG_DIRECTIONS.map(({ label, axisIndex, sign }) => (
        <button
          key={label}
          type="button"
          data-pressed={activeLabel === label}
          onPointerDown={(event) => event.button === 0 && startJog(label, axisIndex, sign)}
          onKeyDown={(event) => handleKeyDown(event, label)}
        >
          {label}
        </button>
      ))}
    </fieldset>
  );
}
