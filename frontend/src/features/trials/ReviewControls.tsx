import type { Trial } from "../../api/types";
import { useShortcuts } from "../../ui/useShortcuts";
import { NoteField } from "./NoteField";
import { formatVerdictStatus } from "./outcomes";
import { changeVerdict } from "./verdicts";
import "./trials.css";

type FailureTag = NonNullable<Trial["tag"]>;

const FAILURE_TAGS: FailureTag[] = [
  "missed",
  "on the rim",
  "jammed",
  "slipped",
  "dropped",
  "lost from view",
  "other",
];

/** Edits a trial's verdict, failure tag and note, with keyboard shortcuts. */
export function ReviewControls({
  trial,
  onTyping,
}: {
  trial: Trial;
  onTyping?: (isTyping: boolean) => void;
}) {
  const setVerdict = (verdict: Trial["verdict"]) => changeVerdict(trial.id, { verdict });
  const setTag = (tag: FailureTag | null) => changeVerdict(trial.id, { tag });
  useShortcuts({
    s: () => setVerdict("success"),
    f: () => setVerdict("failure"),
    u: () => changeVerdict(trial.id, { verdict: null, tag: null }),
    ...Object.fromEntries(FAILURE_TAGS.map((name, index) => [index + 1, () => setTag(name)])),
  });

  return (
    <fieldset className="review" aria-label={`Review trial ${trial.id}`}>
      {(["success", "failure"] as const).map((verdict) => (
        <button
          key={verdict}
          type="button"
          aria-pressed={trial.verdict === verdict}
          title={trial.verdict === verdict ? "Take this verdict back (U)" : "Give your own verdict"}
          onClick={() => setVerdict(trial.verdict === verdict ? null : verdict)}
        >
          {verdict === "success" ? "Success" : "Failure"} <kbd>{verdict[0]}</kbd>
        </button>
      ))}
      <select
        aria-label="Kind of failure"
        value={trial.tag ?? ""}
        onChange={(event) => setTag((event.target.value as FailureTag) || null)}
      >
        <option value="">No tag (1–7)</option>
        {FAILURE_TAGS.map((name, index) => (
          <option key={name} value={name}>
            {index + 1} {name}
          </option>
        ))}
      </select>
      <NoteField key={trial.id} trial={trial} onTyping={onTyping} />
      {/* Below the controls, so that a verdict does not move them under the pointer. */}
      {formatVerdictStatus(trial) && <small className="muted">{formatVerdictStatus(trial)}</small>}
    </fieldset>
  );
}
