import { useCellStore } from "../../state/cellStore";

interface Props {
  value: boolean;
  onChange: (value: boolean) => void;
}

/** Renders nothing if the cell file does not allow unattended motion. */
export function UnattendedCheckbox({ value, onChange }: Props) {
  if (useCellStore((cell) => cell.status?.hardware?.unattended_allowed === false)) return null;
  return (
    <label className="checkbox-label" title="Go on if this page is closed or lost">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
      Unattended
    </label>
  );
}
