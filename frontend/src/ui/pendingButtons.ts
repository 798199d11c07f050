/**
 * The pending state of all mutations. The button that starts one is disabled until it ends, and
 * the second click of a double click is dropped even if the server has already answered.
 */

const pendingCounts = new WeakMap<Element, number>();
let lastEvent: Event | undefined;
let ignoreRepeatClicks = false;

function getButton(event: Event): HTMLButtonElement | null {
  const target = event instanceof SubmitEvent ? event.submitter : event.target;
  return target instanceof Element ? target.closest("button") : null;
}

/** The button whose click or submit event is being dispatched, if any. */
export function getTriggerButton(): HTMLButtonElement | null {
  return lastEvent && lastEvent.eventPhase !== Event.NONE ? getButton(lastEvent) : null;
}

function addPendingCount(button: HTMLButtonElement, increment: number) {
  const count = (pendingCounts.get(button) ?? 0) + increment;
  pendingCounts.set(button, count);
  // React owns the `disabled` attribute, and setting it would also remove the focus.
  if (count) button.setAttribute("aria-disabled", "true");
  else button.removeAttribute("aria-disabled");
}

/** Runs `mutation`, with `button` disabled until it settles. */
export async function runWithPendingButton(
  button: HTMLButtonElement | null,
  mutation: () => unknown,
) {
  if (!button) return mutation();
  ignoreRepeatClicks = true;
  addPendingCount(button, 1);
  try {
    return await mutation();
  } finally {
    addPendingCount(button, -1);
  }
}

function filterActivation(event: Event) {
  const button = getButton(event);
  const clickCount = event instanceof MouseEvent ? event.detail : 0;
  // By the second click, another record or another button may be under the pointer.
  if ((clickCount > 1 && ignoreRepeatClicks) || (button && pendingCounts.get(button))) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  // A second click would close the dialog that the first opened, or confirm it.
  if (clickCount === 1) ignoreRepeatClicks = !!button?.hasAttribute("popovertarget");
  lastEvent = event;
}

addEventListener("click", filterActivation, true);
addEventListener("submit", filterActivation, true);
// A held Enter key repeats its click, and the repeats have no click count.
addEventListener(
  "keydown",
  (event) => {
    if (event.repeat && event.key === "Enter" && ignoreRepeatClicks) event.preventDefault();
  },
  true,
);
