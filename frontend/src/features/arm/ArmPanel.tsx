import { api, unwrapResponse } from "../../api/client";
import type { DisturbanceKind } from "../../api/types";
import { canControl, canModifyCell, useCellStore } from "../../state/cellStore";
import { moveArm } from "../../state/commands";
import { runWithErrorNotice, showNotice } from "../../state/notices";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { Panel } from "../../ui/Panel";
import { JogPad } from "./JogPad";
import "./arm.css";

const DISTURBANCE_LABELS: Record<Exclude<DisturbanceKind, "bump">, string> = {
  knock: "Knock object",
  move: "Move socket",
  cover: "Cover camera",
};

const setHandClosed = (closed: boolean) =>
  runWithErrorNotice(() => unwrapResponse(api.PUT("/api/hand", { body: { closed } })));

const teachStartPose = () =>
  runWithErrorNotice(async () => {
    await unwrapResponse(api.PUT("/api/arm/start-pose"));
    showNotice("This pose is now the start pose.", "info");
  });

const applyDisturbance = (kind: string) =>
  runWithErrorNotice(() =>
    unwrapResponse(api.POST("/api/sim/disturb", { body: { kind: kind as DisturbanceKind } })),
  );

/** Manual control: jogging, scripted moves, the hand, and disturbances of a simulated cell. */
export function ArmPanel() {
  const isModifiable = useCellStore(canModifyCell);
  const isControlAllowed = useCellStore(canControl);
  const isHandClosed = useCellStore((cell) => cell.status?.hand_closed ?? true);
  const hasStartPose = useCellStore((cell) => cell.status?.start_taught);
  const isSimulated = useCellStore((cell) => cell.status?.simulated);

  return (
    <Panel
      title="Arm"
      headerContent={<span className="muted">Hold to jog; then arrows, PgUp, PgDn</span>}
    >
      <div className="arm">
        <JogPad />
        <fieldset aria-label="Arm and hand" disabled={!isModifiable}>
          <button type="button" onClick={() => moveArm("/api/arm/retract")}>
            Retract
          </button>
          {isHandClosed ? (
            <ConfirmButton
              label="Open hand"
              question="The hand will let go, and a part in the air will fall."
              confirmLabel="Let go"
              onConfirm={() => setHandClosed(false)}
            />
          ) : (
            <button type="button" onClick={() => setHandClosed(true)}>
              Close hand
            </button>
          )}
          <button type="button" onClick={teachStartPose}>
            Teach start
          </button>
          <button
            type="button"
            disabled={!hasStartPose}
            onClick={() => moveArm("/api/arm/go-to-start")}
          >
            Go to start
          </button>
        </fieldset>
        {isSimulated && (
          <fieldset aria-label="Disturb the simulated cell" disabled={!isControlAllowed}>
            {Object.entries(DISTURBANCE_LABELS).map(([kind, label]) => (
              <button key={kind} type="button" onClick={() => applyDisturbance(kind)}>
                {label}
              </button>
            ))}
          </fieldset>
        )}
      </div>
    </Panel>
  );
}
