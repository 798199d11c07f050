interface Props {
  label: string;
  name: string;
  /** The field's path in the request, if it differs from `name`. */
  "data-field"?: string;
  defaultValue?: number;
  min: number;
  max: number;
  step?: "any";
  placeholder?: string;
}

/** An uncontrolled number input. It is required unless `placeholder` says what empty means. */
export function NumberField({ label, defaultValue, ...inputProps }: Props) {
  return (
    <label className="field">
      <span>{label}</span>
      <input
        type="number"
        required={!inputProps.placeholder}
        defaultValue={defaultValue}
        {...inputProps}
      />
    </label>
  );
}
