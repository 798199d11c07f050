import { CircleMinus, CirclePlus, Eraser, SquareDashed, Undo2 } from "lucide-react";
import { applyEdit, undoEdit, useDraftStore } from "../../state/annotationDraft";
import { isRunning, useCellStore } from "../../state/cellStore";
import { IconButton } from "../../ui/IconButton";
import { SegmentedControl } from "../../ui/SegmentedControl";
import { useGlobalKey } from "../../ui/useGlobalKey";
import { isTextInput } from "../../ui/useShortcuts";

const TOOL_OPTIONS = [
  { value: "include", label: "Include", icon: CirclePlus, hint: "Click what belongs to the part" },
  { value: "exclude", label: "Exclude", icon: CircleMinus, hint: "Or right-click, or Shift-click" },
  { value: "box", label: "Box", icon: SquareDashed, hint: "Drag a box around the part" },
] as const;

const isUndoKey = (event: KeyboardEvent) =>
  event.key === "z" && (event.ctrlKey || event.metaKey) && !isTextInput(event.target);

export function AnnotationToolbar() {
  const { tool, role, history, frozenFrame } = useDraftStore();
  const isTrialRunning = useCellStore(isRunning);
  useGlobalKey(isUndoKey, undoEdit);

  return (
    <>
      <SegmentedControl
        label="Marking tool"
        options={TOOL_OPTIONS}
        value={tool}
        disabled={isTrialRunning}
        onChange={(tool) => useDraftStore.setState({ tool })}
      />
      <div className="button-group">
        <IconButton label="Undo" icon={Undo2} disabled={history.length === 0} onClick={undoEdit} />
        <IconButton
          label="Clear this mask"
          icon={Eraser}
          disabled={!role || !frozenFrame?.annotation[role].mask}
          onClick={() => role && applyEdit({ role })}
        />
      </div>
    </>
  );
}
