interface Props {
  label: string;
  /** The field's path in the request, which locates its validation errors. */
  name?: string;
  /** A map from value to label, or a list of values that are their own labels. */
  options: Record<string, string> | string[];
  /** The label of the empty option. Without it, there is no empty option. */
  emptyLabel?: string;
  value: string | undefined;
  disabled?: boolean;
  onChange: (value: string) => void;
}

export function SelectField({
  label,
  options,
  emptyLabel,
  value = "",
  onChange,
  ...selectProps
}: Props) {
  const entries = Array.isArray(options)
    ? options.map((option) => [option, option])
    : Object.entries(options);
  // A select displays its first option if `value` is not among its options.
  if (value && !entries.some(([optionValue]) => optionValue === value))
    entries.push([value, value]);
  return (
    <label className="field">
      <span>{label}</span>
      <select value={value} onChange={(event) => onChange(event.target.value)} {...selectProps}>
        {emptyLabel && <option value="">{emptyLabel}</option>}
        {entries.map(([optionValue, optionLabel]) => (
          <option key={optionValue} value={optionValue}>
            {optionLabel}
          </option>
        ))}
      </select>
    </label>
  );
}
