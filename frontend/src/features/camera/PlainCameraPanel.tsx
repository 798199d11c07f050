import { useContext, useEffect, useRef } from "react";
import { FrameSourceContext } from "../../state/frames";
import { useStreamHealth } from "../../state/useStreamHealth";
import { drawImage } from "../../ui/canvas";
import { Panel } from "../../ui/Panel";
import { StreamViewport } from "../../ui/StreamViewport";
import "./camera.css";

/** The live camera image, without masks, freezing or annotation. */
export function PlainCameraPanel() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const frameSource = useContext(FrameSourceContext);
  useEffect(
    () => frameSource.subscribe(({ image }) => drawImage(canvas.current, image)),
    [frameSource],
  );
  return (
    <Panel title="Camera" gridArea="camera">
      <StreamViewport health={useStreamHealth("camera")} loadingText="Waiting for the camera">
        <canvas
          ref={canvas}
          className="plain-camera-image"
          role="img"
          aria-label="Camera picture"
        />
      </StreamViewport>
    </Panel>
  );
}
