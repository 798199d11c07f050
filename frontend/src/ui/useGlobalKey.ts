import { useEffect } from "react";

/** Calls `action` on a matching key press, whichever element has the focus. Ignores key repeats. */
export function useGlobalKey(matches: (event: KeyboardEvent) => boolean, action: () => void) {
  useEffect(() => {
    const listener = (event: KeyboardEvent) => {
      if (matches(event) && !event.repeat) action();
    };
    window.addEventListener("keydown", listener, true);
    return () => window.removeEventListener("keydown", listener, true);
  }, [matches, action]);
}
