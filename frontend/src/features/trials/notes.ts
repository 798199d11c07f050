import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { Trial } from "../../api/types";
import { showNotice } from "../../state/notices";
import { enqueueReview, patchTrial } from "./verdicts";

export interface NoteDraft {
  text: string;
  isSaving?: boolean;
}

/** Notes that the server has not stored yet. They survive navigation and a reload. */
export const useNoteDrafts = create(
  persist<Record<string, NoteDraft | undefined>>(() => ({}), {
    name: "note-drafts",
    storage: createJSONStorage(() => sessionStorage, {
      replacer: (key, value) => (key === "isSaving" ? undefined : value),
    }),
  }),
);

/** The id alone is ambiguous after a restart with another data directory. */
export const getDraftKey = ({ id, started }: Trial) => `${id} ${started}`;

const getNoteDraft = (trial: Trial) => useNoteDrafts.getState()[getDraftKey(trial)];

export function setNoteDraft(trial: Trial, draft: NoteDraft | undefined) {
  useNoteDrafts.setState({ [getDraftKey(trial)]: draft });
}

/** Stores the trial's draft, if it has one. The draft is kept if that fails. */
export async function saveNote(trial: Trial, onSaved?: (trial: Trial) => void) {
  const { text, isSaving } = getNoteDraft(trial) ?? {};
  if (text === undefined || isSaving) return;
  const draft = { text, isSaving: true };
  setNoteDraft(trial, draft);
  try {
    const saved = await enqueueReview(() => patchTrial(trial.id, { note: text }));
    onSaved?.(saved);
    if (getNoteDraft(trial) === draft) setNoteDraft(trial, undefined);
  } catch (error) {
    if (getNoteDraft(trial) === draft) setNoteDraft(trial, { text });
    showNotice(`The note on trial ${trial.id} was not saved. ${(error as Error).message}`);
  }
}
