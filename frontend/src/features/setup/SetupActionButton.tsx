import { create } from "zustand";
import type { ApiResponse } from "../../api/client";
import { canModifyCell, useCellStore } from "../../state/cellStore";
import { runMutationWithNotice } from "../../state/queries";

/** Only one action runs at a time, because an action can wait for the operator's push or press. */
const useActiveActionStore = create<{ label: string | null }>(() => ({ label: null }));

interface Props {
  label: string;
  /** The label while the request is in flight. */
  pendingLabel?: string;
  disabled?: boolean;
  request: () => Promise<ApiResponse<unknown>>;
}

export function SetupActionButton({ label, pendingLabel, disabled, request }: Props) {
  const activeLabel = useActiveActionStore((state) => state.label);
  const isModifiable = useCellStore(canModifyCell);

  async function runAction() {
    useActiveActionStore.setState({ label });
    await runMutationWithNotice(request());
    useActiveActionStore.setState({ label: null });
  }

  return (
    <button
      type="button"
      aria-busy={activeLabel === label}
      disabled={disabled || !isModifiable || activeLabel !== null}
      onClick={(event) => {
        // If the button kept the focus, an accidental Space or Enter could move the arm again.
        event.currentTarget.blur();
        runAction();
      }}
    >
      {(activeLabel === label && pendingLabel) || label}
    </button>
  );
}
