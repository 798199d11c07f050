import { api, unwrapResponse } from "../../api/client";
import { canControl, useCellStore } from "../../state/cellStore";
import { runWithErrorNotice } from "../../state/notices";
import { ConfirmButton } from "../../ui/ConfirmButton";

const EMERGENCY_STOP_WARNING = "Stop on this page is no substitute for a hardware emergency stop.";

const setMotionEnabled = (enabled: boolean) =>
  runWithErrorNotice(() => unwrapResponse(api.PUT("/api/enabled", { body: { enabled } })));

/** The motion-enable switch. It appears on every page if the cell has real hardware that moves. */
export function MotionEnableBar() {
  const isEnabled = useCellStore((cell) => cell.status?.hardware?.enabled);
  const isOperator = useCellStore((cell) => cell.isViewOnly === false);
  const isControlAllowed = useCellStore(canControl);
  if (isEnabled == null) return null;
  return (
    <section
      className="motion-enable"
      aria-label="Real motion"
      data-severity={isEnabled ? "warning" : "neutral"}
    >
      <strong>{isEnabled ? "Motion is enabled." : "Motion is disabled."}</strong>
      <span>{EMERGENCY_STOP_WARNING} Keep one within reach.</span>
      {isOperator && isEnabled && (
        <button type="button" onClick={() => setMotionEnabled(false)}>
          Disable motion
        </button>
      )}
      {!isEnabled && isControlAllowed && (
        <ConfirmButton
          label="Enable motion"
          question="Is everyone clear of the arm, and is its emergency stop within reach?"
          confirmLabel="Yes, enable"
          onConfirm={() => setMotionEnabled(true)}
        />
      )}
    </section>
  );
}
