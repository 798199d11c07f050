import { useEffect, useRef } from "react";

const TEXT_INPUTS = "textarea, input:not([type=range], [type=checkbox], [type=file])";

export const isTextInput = (target: EventTarget | null) =>
  target instanceof Element && target.matches(TEXT_INPUTS);

/**
 * A select keeps its navigation keys. Its character keys go to the shortcuts, not to type-ahead.
 */
function isReservedKey({ target, key, ctrlKey, metaKey, altKey }: KeyboardEvent) {
  if (ctrlKey || metaKey || altKey || isTextInput(target)) return true;
  return target instanceof HTMLSelectElement && key.length > 1;
}

/**
 * Binds actions to lower-case key names. Ignores text inputs and Ctrl, Meta or Alt combinations.
 */
export function useShortcuts(actions: Record<string, (() => unknown) | undefined>) {
  const latestActions = useRef(actions);
  latestActions.current = actions;
  useEffect(() => {
    function handleKeyDown(event: KeyboardEvent) {
      const action = latestActions.current[event.key.toLowerCase()];
      if (!action || isReservedKey(event)) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", handleKeyDown);
    return () => removeEventListener("keydown", handleKeyDown);
  }, []);
}
