import type { LucideIcon } from "lucide-react";

interface Props<Value> {
  label: string;
  options: readonly { value: Value; label: string; hint: string; icon?: LucideIcon }[];
  value: Value;
  disabled?: boolean;
  onChange: (value: Value) => void;
}

/** A row of buttons, of which exactly one is selected. */
export function SegmentedControl<Value>({
  label,
  options,
  value,
  disabled,
  onChange,
}: Props<Value>) {
  return (
    <fieldset className="segmented-control" aria-label={label} disabled={disabled}>
      {options.map((option) => (
        <button
          key={option.label}
          type="button"
          title={option.hint}
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
        >
          {option.icon && <option.icon />}
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
