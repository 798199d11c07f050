import { useId } from "react";

interface Props {
  label: string;
  question: string;
  confirmLabel: string;
  onConfirm: () => void;
}

/** A button with a confirmation popover. `window.confirm` would block the page, including Stop. */
export function ConfirmButton({ label, question, confirmLabel, onConfirm }: Props) {
  const popoverId = useId();
  return (
    <>
      <button type="button" popoverTarget={popoverId}>
        {label}
      </button>
      <div id={popoverId} popover="auto" role="dialog" aria-label={label}>
        <p>{question}</p>
        <div className="button-group">
          <button type="button" popoverTarget={popoverId}>
            Never mind
          </button>
          <button type="button" className="primary" popoverTarget={popoverId} onClick={onConfirm}>
            {confirmLabel}
          </button>
        </div>
      </div>
    </>
  );
}
