import { Check, X } from "lucide-react";
import type { Status } from "../api/types";
import { canControl, getCurrentStatus, useCellStore } from "../state/cellStore";
import { Panel } from "../ui/Panel";

const STREAM_LABELS = { camera: "Camera", tactile: "Touch", arm: "Arm" } as const;
const MAX_READING_AGE_S = 0.75;

function buildChecks(status: Status, isControlAllowed: boolean) {
  const isUnblocked = (...codes: string[]) =>
    !status.blockers.some(({ code }) => codes.includes(code));
  const streamChecks = Object.entries(STREAM_LABELS).map(([key, name]) => {
    const ageS = status.ages[key as keyof typeof STREAM_LABELS];
    const rateHz = Math.round(status.rates[key as keyof typeof STREAM_LABELS]);
    const detail = ageS === null ? "silent" : `${rateHz} Hz · ${Math.round(ageS * 1000)} ms`;
    return { name, passes: ageS !== null && ageS < MAX_READING_AGE_S, detail };
  });
  const loopCheck = { name: "Loop", detail: `${Math.round(status.rates.control)} Hz` };
  return [
    ...streamChecks,
    { ...loopCheck, passes: status.rates.control > 0 && isUnblocked("starting") },
    {
      name: "Part in hand",
      passes: isUnblocked("grasp") && status.fingers.filter((finger) => finger.contact).length >= 2,
    },
    { name: "Masks", passes: status.object?.lost === false && status.socket?.lost === false },
    { name: "Not seated", passes: isUnblocked("seated") },
    { name: "No fault", passes: isUnblocked("fault") },
    { name: "Room on disk", passes: isUnblocked("disk") },
    { name: "Control", passes: isControlAllowed },
    ...(status.hardware
      ? [
          { name: "Set up", passes: isUnblocked("setup", "camera") },
          { name: "Enabled", passes: status.hardware.enabled !== false },
        ]
      : []),
  ];
}

/** Shows each sensor stream's rate and age, and the blockers of a trial. */
export function PreflightPanel() {
  const status = useCellStore(getCurrentStatus);
  const isControlAllowed = useCellStore(canControl);
  const blockers = status?.blockers.filter(({ code }) => code !== "running") ?? [];
  const summary = !status
    ? "Unknown"
    : blockers.length || !isControlAllowed
      ? "Not ready"
      : "All clear";
  return (
    <Panel
      title="Preflight"
      headerContent={
        <strong
          className="status-text"
          data-severity={summary === "All clear" ? "success" : "warning"}
        >
          {summary}
        </strong>
      }
    >
      <ul className="preflight">
        {status &&
          buildChecks(status, isControlAllowed).map((check) => {
            const Icon = check.passes ? Check : X;
            return (
              <li key={check.name} data-severity={check.passes ? "success" : "warning"}>
                <Icon role="img" aria-hidden={false} aria-label={check.passes ? "Yes:" : "No:"} />
                {check.name}
                {"detail" in check && <small>{check.detail}</small>}
              </li>
            );
          })}
        {blockers.map(({ code, message }) => (
          <li key={code} className="blocker">
            {message}
          </li>
        ))}
      </ul>
    </Panel>
  );
}
