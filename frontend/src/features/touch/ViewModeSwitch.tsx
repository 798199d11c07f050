import { useCellStore } from "../../state/cellStore";
import { SegmentedControl } from "../../ui/SegmentedControl";

const VIEW_OPTIONS = [
  { value: "raw", label: "Raw images", hint: "Show what the sensors give" },
  { value: "policy", label: "Policy's view", hint: "Show exactly what the policy is given" },
] as const;

const BLINDED_VIEW_OPTIONS = VIEW_OPTIONS.map((option) => ({
  ...option,
  hint: "The policy's view would reveal the policy of a blinded trial",
}));

export function ViewModeSwitch({ isBlinded }: { isBlinded: boolean }) {
  const viewMode = useCellStore((cell) => cell.viewMode);
  return (
    <SegmentedControl
      label="What the pictures show"
      options={isBlinded ? BLINDED_VIEW_OPTIONS : VIEW_OPTIONS}
      value={isBlinded ? "raw" : viewMode}
      disabled={isBlinded}
      onChange={(viewMode) => useCellStore.setState({ viewMode })}
    />
  );
}
