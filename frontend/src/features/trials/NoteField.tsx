import { type KeyboardEvent, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Trial } from "../../api/types";
import { runWithErrorNotice } from "../../state/notices";
import { useShortcuts } from "../../ui/useShortcuts";
import { getDraftKey, saveNote, setNoteDraft, useNoteDrafts } from "./notes";

const MAX_NOTE_LENGTH = 2000;

interface Props {
  trial: Trial;
  onTyping?: (isTyping: boolean) => void;
}

function blurOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.blur();
}

/** A trial's note. It saves on Enter, blur and unmount. Use the trial's ID as its React key. */
export function NoteField({ trial, onTyping }: Props) {
  const textarea = useRef<HTMLTextAreaElement>(null);
  const draft = useNoteDrafts((drafts) => drafts[getDraftKey(trial)]);
  const [isFocused, setFocused] = useState(false);
  // Covers the interval between a save's response and the refetch of `trial`.
  const [saved, setSaved] = useState({ trial, note: trial.note });
  const text = draft?.text ?? (saved.trial === trial ? saved.note : trial.note);

  const latestTrial = useRef(trial);
  latestTrial.current = trial;
  const saveDraft = useRef(() =>
    saveNote(trial, ({ note }) => setSaved({ trial: latestTrial.current, note })),
  ).current;

  useShortcuts({
    n: () => {
      textarea.current?.focus();
      textarea.current?.setSelectionRange(text.length, text.length);
    },
  });

  // Neither navigation nor closing the tab fires a blur event.
  useEffect(() => {
    addEventListener("pagehide", saveDraft);
    return () => {
      removeEventListener("pagehide", saveDraft);
      saveDraft();
    };
  }, [saveDraft]);

  // A draft restored after a reload may have been stored as the old page closed.
  useEffect(() => {
    if (!isFocused && !draft?.isSaving && draft?.text === trial.note)
      setNoteDraft(trial, undefined);
  }, [draft, isFocused, trial]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: scrollHeight depends on `text`
  useLayoutEffect(() => {
    const element = textarea.current as HTMLTextAreaElement;
    element.style.height = "";
    element.style.height = `${element.scrollHeight + element.offsetHeight - element.clientHeight}px`;
  }, [text]);

  const isUnsaved = draft && !draft.isSaving && !isFocused;
  return (
    <div className="note">
      <textarea
        ref={textarea}
        rows={1}
        aria-label="Note"
        aria-busy={draft?.isSaving}
        aria-invalid={isUnsaved}
        placeholder="Note (N), then Enter"
        maxLength={MAX_NOTE_LENGTH}
        value={text}
        onChange={(event) => setNoteDraft(trial, { text: event.target.value })}
        onKeyDown={blurOnEnter}
        onFocus={() => {
          setFocused(true);
          onTyping?.(true);
        }}
        onBlur={({ target }) => {
          saveDraft();
          setFocused(false);
          // If only the window lost the focus, typing continues here when it returns.
          if (document.activeElement !== target) onTyping?.(false);
        }}
      />
      {isUnsaved && (
        <p>
          <strong className="status-text" data-severity="danger">
            Not saved
          </strong>
          <button type="button" onClick={() => setNoteDraft(trial, undefined)}>
            Discard
          </button>
          <button type="button" onClick={() => runWithErrorNotice(saveDraft)}>
            Save note
          </button>
        </p>
      )}
    </div>
  );
}
