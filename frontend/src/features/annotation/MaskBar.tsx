import { ROLES, type Role } from "../../api/types";
import {
  type AnnotationDraft,
  acceptDraft,
  discardDraft,
  useDraftStore,
} from "../../state/annotationDraft";
import { type CellState, canControl, getCurrentStatus, useCellStore } from "../../state/cellStore";
import { runWithErrorNotice } from "../../state/notices";
import { formatPercent } from "../../ui/format";
import { MaskCandidates } from "./MaskCandidates";
import { getActiveRole, selectRole } from "./prompts";
import "./annotation.css";

const ROLE_LABELS = { object: "Object", socket: "Socket" };

/** Shows the state of both masks, selects the one to edit, and accepts or discards the edits. */
export function MaskBar() {
  const draft = useDraftStore();
  return (
    <div className="mask-bar">
      {ROLES.map((role) => (
        <RoleSelector key={role} role={role} draft={draft} />
      ))}
      {draft.role && (
        <div className="mask-actions">
          <button type="button" title="Drop these edits and go back to live" onClick={discardDraft}>
            Cancel
          </button>
          <button
            type="button"
            title="Track these masks without starting a trial"
            onClick={() => runWithErrorNotice(acceptDraft)}
          >
            Accept
          </button>
        </div>
      )}
    </div>
  );
}

function RoleSelector({ role, draft }: { role: Role; draft: AnnotationDraft }) {
  const isActive = useCellStore((cell) => canControl(cell) && getActiveRole(draft, cell) === role);
  const maskState = useCellStore((cell) => formatMaskState(role, draft, cell));
  const isControlAllowed = useCellStore(canControl);
  return (
    <div className="mask-role" data-role={role}>
      <button
        type="button"
        className="mask-chip"
        aria-pressed={isActive}
        title={`Mark or correct the ${role}`}
        onClick={() => isControlAllowed && selectRole(role)}
      >
        <strong>{ROLE_LABELS[role]}</strong> <span data-mask-state={maskState}>{maskState}</span>
      </button>
      {draft.frozenFrame && (
        <MaskCandidates role={role} selection={draft.frozenFrame.annotation[role]} />
      )}
    </div>
  );
}

function formatMaskState(
  role: Role,
  { pendingEdits, frozenFrame }: AnnotationDraft,
  cell: CellState,
): string {
  const status = getCurrentStatus(cell);
  if (!status) return "unknown";
  if (pendingEdits.some((edit) => edit.role === role)) return "working…";
  if (frozenFrame) return frozenFrame.annotation[role].mask ? "marked" : "not marked";
  const tracking = status[role];
  if (!tracking) return "not marked";
  return tracking.lost ? "lost" : `tracked, ${formatPercent(tracking.confidence)} confidence`;
}
