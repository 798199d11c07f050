import { Square } from "lucide-react";
import type { ReactNode } from "react";
import { type CellState, useCellStore } from "../state/cellStore";
import { stopMotion } from "../state/commands";
import { useGlobalKey } from "../ui/useGlobalKey";
import logo from "./logo.svg";

const STATE_DISPLAYS = {
  connecting: { label: "Connecting", severity: "neutral" },
  disconnected: { label: "Offline", severity: "danger" },
  "signed-out": { label: "Signed out", severity: "warning" },
  starting: { label: "Starting up", severity: "neutral" },
  idle: { label: "Idle", severity: "success" },
  running: { label: "Running", severity: "info" },
  moving: { label: "Moving", severity: "info" },
  fault: { label: "Fault", severity: "danger" },
};

const getStateDisplay = ({ connectionState, status }: CellState) =>
  STATE_DISPLAYS[
    connectionState === "connected" ? (status?.state ?? "connecting") : connectionState
  ];

const isEscape = (event: KeyboardEvent) => event.key === "Escape";

export function TopBar({ children }: { children: ReactNode }) {
  const stateDisplay = useCellStore(getStateDisplay);
  const isSimulated = useCellStore((cell) => cell.status?.simulated);
  const hasHardware = useCellStore((cell) => !!cell.status?.hardware);
  const isViewOnly = useCellStore((cell) => cell.isViewOnly);
  useGlobalKey(isEscape, stopMotion);

  return (
    <header className="top-bar">
      <h1>
        <img src={logo} alt="" /> <span>Pegboard</span>
      </h1>
      {isSimulated && (
        <span className="simulated-badge">{hasHardware ? "Partly simulated" : "Simulated"}</span>
      )}
      <span className="state-indicator" data-severity={stateDisplay.severity}>
        {stateDisplay.label}
      </span>
      {isViewOnly && <span className="muted">View only</span>}
      {children}
      <button
        type="button"
        className="stop-button"
        aria-keyshortcuts="Escape"
        // Stop on pointer down: a press that slides off the button never fires a click.
        onPointerDown={stopMotion}
        onClick={(event) => event.detail === 0 && stopMotion()}
      >
        <Square /> Stop <kbd aria-hidden>Esc</kbd>
      </button>
    </header>
  );
}
