import { useCellStore } from "./cellStore";

/**
 * Handles a failed dynamic import. Browsers cache the failure, so this reloads the page when the
 * server is reachable again. The returned promise never settles.
 */
export function reloadOnReconnect(): Promise<never> {
  useCellStore.subscribe(({ connectionState }, previous) => {
    if (connectionState === "connected" && previous.connectionState !== connectionState)
      location.reload();
  });
  return new Promise(() => {});
}
