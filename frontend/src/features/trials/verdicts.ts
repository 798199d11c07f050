import { api, buildIdParams, unwrapResponse } from "../../api/client";
import type { Trial, TrialReview } from "../../api/types";
import { runWithErrorNotice, showNotice } from "../../state/notices";
import { runMutation } from "../../state/queries";
import { getOutcomeDisplay } from "./outcomes";

type VerdictChange = Pick<TrialReview, "verdict" | "tag">;

let reviewQueue: Promise<unknown> = Promise.resolve();

/** Sends trial updates one at a time and in order, because key presses can outpace responses. */
export function enqueueReview<Result>(task: () => Promise<Result>): Promise<Result> {
  const result = reviewQueue.then(task);
  reviewQueue = result.catch(() => {});
  return result;
}

export const patchTrial = (trialId: number, body: TrialReview) =>
  runMutation(api.PATCH("/api/trials/{id}", { ...buildIdParams(trialId), body, keepalive: true }));

function describeVerdict(trial: Trial) {
  const label = getOutcomeDisplay(trial).label.toLowerCase();
  if (trial.tag) return `${label} (${trial.tag})`;
  return trial.verdict === trial.outcome ? `${label} (confirmed)` : label;
}

/** Reads the stored trial first: the one on display may not include the previous key's change. */
async function applyChange(trialId: number, change: VerdictChange) {
  const original = await unwrapResponse(api.GET("/api/trials/{id}", buildIdParams(trialId)));
  // A failure tag overrules a success, but does not change a stopped or faulted outcome.
  const overrulesSuccess = change.tag && (original.verdict ?? original.outcome) === "success";
  const updated = await patchTrial(
    trialId,
    overrulesSuccess ? { verdict: "failure", ...change } : change,
  );
  return { original, updated };
}

function runChange(trialId: number, task: () => Promise<void>) {
  return runWithErrorNotice(() =>
    enqueueReview(task).catch((error: Error) => {
      throw new Error(`The verdict on trial ${trialId} was not saved. ${error.message}`);
    }),
  );
}

const restoreVerdict = ({ id, verdict, tag }: Trial) =>
  runChange(id, async () => {
    const restored = await patchTrial(id, { verdict, tag });
    showNotice(`Trial ${id} is back to ${describeVerdict(restored)}.`, "info");
  });

/** The trial as it was before the latest change, which Undo restores. */
let undoState: Trial | undefined;

/** Changes a trial's verdict or tag, and reports the change in a notice that offers Undo. */
export const changeVerdict = (trialId: number, change: VerdictChange) =>
  runChange(trialId, async () => {
    const { original, updated } = await applyChange(trialId, change);
    // A repeated key changes nothing, and must keep the Undo of its first press.
    const isChanged = original.verdict !== updated.verdict || original.tag !== updated.tag;
    if (isChanged || undoState?.id !== trialId) undoState = original;
    const previous = undoState;
    const verb = isChanged ? "is now" : "is already";
    const severity =
      getOutcomeDisplay(previous) === getOutcomeDisplay(updated) ? "info" : "warning";
    showNotice(`Trial ${trialId} ${verb} marked ${describeVerdict(updated)}.`, severity, () =>
      restoreVerdict(previous),
    );
  });
