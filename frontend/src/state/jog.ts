import { create } from "zustand";
import { api, unwrapResponse } from "../api/client";
import { dismissNotice, showNotice } from "./notices";

// The server stops the arm 200 ms after the last jog request.
const REPEAT_INTERVAL_MS = 50;
// A browser opens at most six connections to a server, and one must stay free for Stop.
const MAX_PENDING_REQUESTS = 3;

interface ActiveJog {
  id: string;
  label: string;
  timer: number;
}

export const useJogStore = create<{ activeJog: ActiveJog | null }>(() => ({ activeJog: null }));

const buildJogParams = (jogId: string) => ({ params: { path: { press: jogId } } });

/**
 * Jogs the arm until `stopJog`. `axisIndex` 0 to 2 translates along the base frame's x, y or z
 * axis, and 3 to 5 rotates about it. `sign` is 1 or -1.
 */
export function startJog(label: string, axisIndex: number, sign: number) {
  stopJog();
  dismissNotice();
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const direction = [0, 0, 0, 0, 0, 0].with(axisIndex, sign);
  let pendingRequestCount = 0;
  async function sendJogRequest() {
    if (pendingRequestCount >= MAX_PENDING_REQUESTS) return;
    pendingRequestCount += 1;
    try {
      await unwrapResponse(
        api.PUT("/api/jogs/{press}", { ...buildJogParams(id), body: { direction } }),
      );
    } catch (error) {
      if (useJogStore.getState().activeJog?.id !== id) return;
      stopJog();
      showNotice((error as Error).message);
    } finally {
      pendingRequestCount -= 1;
    }
  }
  useJogStore.setState({
    activeJog: { id, label, timer: setInterval(sendJogRequest, REPEAT_INTERVAL_MS) },
  });
  sendJogRequest();
}

export function stopJog() {
  const { activeJog } = useJogStore.getState();
  if (!activeJog) return;
  clearInterval(activeJog.timer);
  useJogStore.setState({ activeJog: null });
  // If this request is lost, the jog times out on the server.
  api.DELETE("/api/jogs/{press}", buildJogParams(activeJog.id)).catch(() => {});
}

// The jog also ends on a release outside the button, and whenever the page could miss the release.
for (const eventName of [
  "pointerup",
  "pointercancel",
  "keyup",
  "blur",
  "contextmenu",
  "hashchange",
]) {
  addEventListener(eventName, stopJog);
}
document.addEventListener("visibilitychange", stopJog);
