import { useContext, useEffect, useRef } from "react";
import { getCurrentStatus, isCampaignRunning, useCellStore } from "../../state/cellStore";
import { FrameSourceContext } from "../../state/frames";
import { useStreamHealth } from "../../state/useStreamHealth";
import { drawImage } from "../../ui/canvas";
import { Panel } from "../../ui/Panel";
import { StreamViewport } from "../../ui/StreamViewport";
import { ViewModeSwitch } from "./ViewModeSwitch";
import "./touch.css";

const FINGER_LABELS = ["Right", "Left", "Thumb"];

/** The fingertip images. A replay passes `isBlinded`; live, it follows the running campaign. */
export function TouchPanel({ isBlinded }: { isBlinded?: boolean }) {
  const isLiveBlinded = useCellStore(
    (cell) => isCampaignRunning(cell) && !!cell.status?.campaign?.blinded,
  );
  return (
    <Panel
      title="Touch"
      gridArea="touch"
      headerContent={<ViewModeSwitch isBlinded={isBlinded ?? isLiveBlinded} />}
    >
      <StreamViewport health={useStreamHealth("tactile")} loadingText="Waiting for the fingertips">
        <div className="fingers">
          {FINGER_LABELS.map((name, index) => (
            <FingertipImage key={name} name={name} index={index} />
          ))}
        </div>
      </StreamViewport>
    </Panel>
  );
}

function FingertipImage({ name, index }: { name: string; index: number }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const frameSource = useContext(FrameSourceContext);
  const finger = useCellStore((cell) =>
    frameSource.isLive ? getCurrentStatus(cell)?.fingers[index] : undefined,
  );
  useEffect(
    () =>
      frameSource.subscribe(
        ({ tactile }) => tactile[index] && drawImage(canvas.current, tactile[index]),
      ),
    [frameSource, index],
  );

  return (
    <figure className="finger">
      <canvas ref={canvas} role="img" aria-label={`${name} fingertip`} />
      {finger?.drift && (
        <span
          className="stream-badge"
          data-severity="warning"
          title="This sensor no longer matches its reference. Open the hand to take a new one."
        >
          Drift
        </span>
      )}
      <figcaption>
        <span>{name}</span>
        <span data-severity={finger?.contact ? "success" : "neutral"}>
          {finger && (finger.contact ? "contact" : "free")}
        </span>
      </figcaption>
      {frameSource.isLive && (
        <meter aria-label={`${name} contact strength`} value={finger?.strength.toFixed(2) ?? 0} />
      )}
    </figure>
  );
}
