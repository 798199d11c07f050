import { useCellStore } from "../state/cellStore";
import { toMillimetres } from "../ui/format";

const PART_GROUPS = [
  { label: "Your own", trained: false, own: true },
  { label: "Trained on", trained: true, own: false },
  { label: "Never trained on", trained: false, own: false },
];

export function PartPicker({ disabled }: { disabled: boolean }) {
  const selectedName = useCellStore((cell) => cell.nextPartName ?? cell.status?.part);
  // Every status message repeats the list, so re-render only when its names or digests change.
  useCellStore((cell) => cell.status?.parts.map(({ name, digest }) => [name, digest]).join());
  const parts = useCellStore.getState().status?.parts ?? [];

  return (
    <label className="field">
      <span>Part</span>
      <select
        title="The part for the next reset, and its clearance per side"
        value={selectedName}
        disabled={disabled}
        onChange={(event) => useCellStore.setState({ nextPartName: event.target.value })}
      >
        {selectedName && !parts.some(({ name }) => name === selectedName) && (
          <option value={selectedName}>{selectedName} (deleted)</option>
        )}
        {PART_GROUPS.filter(({ own }) => !own || parts.some((part) => part.own)).map(
          ({ label, trained, own }) => (
            <optgroup key={label} label={label}>
              {parts
                .filter((part) => part.trained === trained && part.own === own)
                .map(({ name, clearance }) => (
                  <option key={name} value={name}>
                    {name} · {Number(toMillimetres(clearance).toFixed(2))} mm gap
                  </option>
                ))}
            </optgroup>
          ),
        )}
      </select>
    </label>
  );
}
