import { Focus } from "lucide-react";
import { useContext, useEffect, useRef } from "react";
import { useCellStore } from "../../state/cellStore";
import { FrameSourceContext } from "../../state/frames";
import { reloadOnReconnect } from "../../state/reload";
import { useDisplayedViewMode } from "../../state/useDisplayedViewMode";
import { useStreamHealth } from "../../state/useStreamHealth";
import { IconButton } from "../../ui/IconButton";
import { Panel } from "../../ui/Panel";
import { StreamViewport } from "../../ui/StreamViewport";
import type { createCloudViewer } from "./viewer";
import "./clouds.css";

export function CloudPanel() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const viewer = useRef<ReturnType<typeof createCloudViewer>>(null);
  const frameSource = useContext(FrameSourceContext);
  const isTracking = useCellStore((cell) => !frameSource.isLive || Boolean(cell.status?.object));
  const isPolicyView = useDisplayedViewMode() === "policy";

  useEffect(() => {
    import("./viewer").catch(reloadOnReconnect).then(({ createCloudViewer }) => {
      if (canvas.current) viewer.current = createCloudViewer(canvas.current, frameSource);
    });
    return () => viewer.current?.dispose();
  }, [frameSource]);

  return (
    <Panel
      title="Point clouds"
      gridArea="clouds"
      headerContent={
        <>
          <span className="muted">{isPolicyView ? "The policy's input" : "Drag to turn"}</span>
          <IconButton label="Recentre" icon={Focus} onClick={() => viewer.current?.recentre()} />
        </>
      }
    >
      <StreamViewport health={useStreamHealth("camera")} loadingText="Waiting for depth">
        <canvas ref={canvas} role="img" aria-label="Clouds and the hand's pose in 3D" />
        {!isTracking && <p className="clouds-hint">Clouds appear once both masks are accepted.</p>}
      </StreamViewport>
      <ul className="legend">
        <li data-role="object">Object</li>
        <li data-role="socket">Socket</li>
        <li>Hand</li>
      </ul>
    </Panel>
  );
}
