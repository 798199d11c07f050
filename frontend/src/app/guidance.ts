import { ROLES, type Status } from "../api/types";
import { getActiveRole, hasMask } from "../features/annotation/prompts";
import { getOutcomeDisplay } from "../features/trials/outcomes";
import type { AnnotationDraft } from "../state/annotationDraft";
import { type CellState, canControl } from "../state/cellStore";

/** The message that describes the cell's state and the operator's next step. */
export interface Guidance {
  title: string;
  detail: string;
  severity: "neutral" | "info" | "success" | "warning" | "danger";
  /** The control to highlight, if any. */
  nextAction?: "start" | "reset" | "clear" | "setup";
}

const CONNECTION_GUIDANCE: Record<Exclude<CellState["connectionState"], "connected">, Guidance> = {
  connecting: { title: "Connecting", detail: "Reaching the server…", severity: "neutral" },
  disconnected: {
    title: "Disconnected",
    detail:
      "Check the server and the network; the page keeps trying. Motion started here stops by itself, unless it is unattended.",
    severity: "danger",
  },
  "signed-out": {
    title: "Signed out",
    detail: "Open the link that the server printed when it started. The link signs you in.",
    severity: "warning",
  },
};

// The API reports a seated part, and a part that is in the socket without being seated, under the
// same blocker code, `seated`. Only the message distinguishes them.
const SEATED_MESSAGE_TEXT = "left the part seated";

const ROLE_HINTS = {
  object: "It is the part that the hand holds. Click it in the camera picture.",
  socket: "It is the part with the hole. Click its top face in the camera picture.",
};

/** Returns the guidance with the highest priority. */
export function getGuidance(cell: CellState, draft: AnnotationDraft): Guidance {
  const { connectionState, status } = cell;
  if (connectionState !== "connected") return CONNECTION_GUIDANCE[connectionState];
  if (!status) return CONNECTION_GUIDANCE.connecting;
  return (
    getCellGuidance(cell, status) ??
    getPausedCampaignGuidance(cell, status, draft) ??
    getObserverGuidance(cell, status) ??
    getSceneGuidance(cell, status, draft) ??
    getMaskGuidance(cell, status, draft)
  );
}

const findBlockerMessage = (status: Status, ...codes: Status["blockers"][number]["code"][]) =>
  status.blockers.find(({ code }) => codes.includes(code))?.message;

/** Guidance while the cell is moving, busy, starting up or in a fault. */
function getCellGuidance({ pendingCommand }: CellState, status: Status): Guidance | undefined {
  if (status.trial?.holding) {
    const detail = "The arm is held still while the tracker looks for it. Clear the camera's view.";
    return { title: "A part is out of sight", detail, severity: "warning" };
  }
  if (status.campaign?.state === "running") {
    const { plan, done, total, message } = status.campaign;
    return { title: `${plan.name}: ${done} of ${total} done`, detail: message, severity: "info" };
  }
  if (status.state === "moving") {
    return {
      title: "The arm is moving",
      detail: "Press Stop, or Esc, at any time.",
      severity: "info",
    };
  }
  if (status.state === "running") {
    const detail = "The policy is moving the arm. Press Stop, or Esc, at any time.";
    return { title: `Inserting ${status.part}`, detail, severity: "info" };
  }
  if (pendingCommand === "reset") {
    return { title: "Resetting", detail: "The hand is taking a new grasp…", severity: "neutral" };
  }
  if (pendingCommand === "start") {
    return { title: "Starting", detail: "The arm is about to move.", severity: "info" };
  }
  if (status.state === "fault") {
    const detail = findBlockerMessage(status, "fault") ?? status.fault ?? "";
    return { title: "Fault", detail, severity: "danger", nextAction: "clear" };
  }
  if (status.state === "starting") {
    return {
      title: "Starting up",
      detail: findBlockerMessage(status, "starting") ?? "",
      severity: "neutral",
    };
  }
}

function getPausedCampaignGuidance(
  { nextPartName }: CellState,
  status: Status,
  draft: AnnotationDraft,
): Guidance | undefined {
  if (status.campaign?.state !== "paused" || draft.role || nextPartName) return undefined;
  const { id, created, plan, done, total, message } = status.campaign;
  const lastTrial = status.last_trial;
  // A later trial outside the campaign shows that the operator has moved on from it.
  if (lastTrial && lastTrial.campaign !== id && new Date(lastTrial.started) > new Date(created))
    return undefined;
  return {
    title: `${plan.name} is paused at ${done} of ${total}`,
    detail: message,
    severity: "warning",
  };
}

/** Guidance for a page without control, which must not be told to act. */
function getObserverGuidance(
  cell: CellState,
  { last_trial: lastTrial }: Status,
): Guidance | undefined {
  if (canControl(cell)) return undefined;
  const outcomeText = lastTrial
    ? ` Trial ${lastTrial.id}: ${getOutcomeDisplay(lastTrial).label.toLowerCase()}.`
    : "";
  return {
    title: "Watching",
    detail: `The arm is at rest.${outcomeText} You can always stop it.`,
    severity: "neutral",
  };
}

/** Guidance for a pending part change, and for blockers that editing the masks cannot resolve. */
function getSceneGuidance(
  { nextPartName }: CellState,
  status: Status,
  draft: AnnotationDraft,
): Guidance | undefined {
  if (nextPartName && nextPartName !== status.part) {
    const detail = `The hand still holds ${status.part}.`;
    return {
      title: `Press Reset to load ${nextPartName}`,
      detail,
      severity: "info",
      nextAction: "reset",
    };
  }
  const staleMessage = findBlockerMessage(status, "stale");
  if (staleMessage)
    return { title: "Waiting for a sensor", detail: staleMessage, severity: "warning" };
  const setupMessage = findBlockerMessage(status, "setup");
  if (setupMessage)
    return {
      title: "Set the cell up",
      detail: setupMessage,
      severity: "warning",
      nextAction: "setup",
    };
  const cameraMessage = findBlockerMessage(status, "camera");
  if (cameraMessage)
    return {
      title: "Check the camera",
      detail: cameraMessage,
      severity: "danger",
      nextAction: "setup",
    };
  const disabledMessage = findBlockerMessage(status, "disabled");
  if (disabledMessage && !draft.role)
    return { title: "Enable motion", detail: disabledMessage, severity: "info" };
  const diskMessage = findBlockerMessage(status, "disk");
  if (diskMessage)
    return { title: "The disk is nearly full", detail: diskMessage, severity: "danger" };
  const detail = findBlockerMessage(status, "seated", "grasp");
  if (!detail || draft.role) return undefined;
  const isRealHand = status.hardware?.real.includes("hand");
  const seatedMessage = findBlockerMessage(status, "seated");
  if (seatedMessage && !seatedMessage.includes(SEATED_MESSAGE_TEXT)) {
    return { title: "The part is in the socket", detail: seatedMessage, severity: "warning" };
  }
  if (seatedMessage) {
    const title = "The part is seated";
    return isRealHand
      ? { title, detail: "Give your verdict, then press Retract.", severity: "success" }
      : { title, detail, severity: "success", nextAction: "reset" };
  }
  if (isRealHand) return { title: "Load a part", detail, severity: "info", nextAction: "reset" };
  const storedDigest = status.parts.find(({ name }) => name === status.part)?.digest;
  const isReplaced = storedDigest && storedDigest !== status.part_digest;
  const title = isReplaced ? "The part has changed" : "The hand holds nothing";
  return { title, detail, severity: "warning", nextAction: "reset" };
}

/** Guidance for creating and checking the masks, and then for starting a trial. */
function getMaskGuidance(cell: CellState, status: Status, draft: AnnotationDraft): Guidance {
  const { model } = status;
  const role = getActiveRole(draft, cell);
  if (role && model.state === "failed") {
    return { title: "No model to make masks", detail: model.message ?? "", severity: "danger" };
  }
  const loadingMessage =
    model.state === "loading" && `The mask will appear once ${model.name} has loaded.`;

  if (role && !hasMask(role, draft, cell)) {
    const lostMessage = !draft.role && findBlockerMessage(status, "lost");
    const title = draft.tool === "box" ? `Drag a box around the ${role}` : `Click the ${role}`;
    return {
      title,
      detail: lostMessage || loadingMessage || ROLE_HINTS[role],
      severity: lostMessage ? "warning" : "info",
    };
  }
  if (draft.queuedRequestCount > 0) {
    const detail = loadingMessage || "The first click on a frame takes the longest.";
    return { title: "Making the mask…", detail, severity: "neutral" };
  }
  if (draft.frozenFrame) {
    const unmarkedRole = ROLES.find((candidate) => !hasMask(candidate, draft, cell));
    const editsTracked = role && draft.frozenFrame.annotation[role].edit_tracked;
    const alternatives = editsTracked
      ? "to mark another part instead, clear the mask first"
      : "the thumbnails under the picture offer other masks";
    const editHint = `Clicks now correct the ${role}`;
    return unmarkedRole
      ? {
          title: `Correct the ${role}, then mark the ${unmarkedRole}`,
          detail: `${editHint}. Choose the ${unmarkedRole} under the picture when it is right.`,
          severity: "info",
        }
      : {
          title: "Check both masks, then press Start",
          detail: `${editHint}; ${alternatives}.`,
          severity: "success",
          nextAction: "start",
        };
  }
  const [firstBlocker] = status.blockers;
  if (firstBlocker)
    return { title: "Not ready", detail: firstBlocker.message, severity: "warning" };

  const lastTrial = status.last_trial;
  if (status.campaign?.state === "done" && lastTrial?.campaign === status.campaign.id) {
    const detail = "Its table is under Results. Start runs one more trial, outside it.";
    return { title: `${status.campaign.plan.name} is done`, detail, severity: "success" };
  }
  // The last trial's reason describes the scene only while the arm is still at its final pose.
  if (lastTrial && status.continues === lastTrial.id) {
    const { label, severity } = getOutcomeDisplay(lastTrial);
    const restartLabel = status.simulated ? "Reset" : "Retract";
    const detail = `${lastTrial.reason ?? ""} Press Start to go on from here, which the results do not count, or ${restartLabel} for a new trial.`;
    return {
      title: `Trial ${lastTrial.id}: ${label.toLowerCase()}`,
      detail,
      severity,
      nextAction: "start",
    };
  }
  const detail = "Both parts are tracked. The arm moves as soon as you do.";
  return { title: "Press Start", detail, severity: "success", nextAction: "start" };
}
