import { Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type CSSProperties, useEffect, useRef } from "react";
import { useDraftStore } from "../../state/annotationDraft";
import { canControl, isMoving, useCellStore } from "../../state/cellStore";
import { useDisplayedViewMode } from "../../state/useDisplayedViewMode";
import { useStreamHealth } from "../../state/useStreamHealth";
import { IconButton } from "../../ui/IconButton";
import { Panel } from "../../ui/Panel";
import { StreamViewport } from "../../ui/StreamViewport";
import { AnnotationToolbar } from "../annotation/AnnotationToolbar";
import { MaskBar } from "../annotation/MaskBar";
import { PromptOverlay } from "./PromptOverlay";
import { useCameraImage } from "./useCameraImage";
import { usePromptInput } from "./usePromptInput";
import { MAX_ZOOM, useZoom } from "./useZoom";
import "./camera.css";

/** The live or frozen camera image, with masks, annotation tools and zoom. */
export function CameraPanel() {
  const viewport = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const imageSize = useCameraImage(canvas);
  const { transform, zoomBy, resetZoom } = useZoom(viewport);
  const { draggedBox, handlers } = usePromptInput(canvas);
  const isFrozen = useDraftStore((draft) => draft.frozenFrame !== null);
  const isPolicyView = useDisplayedViewMode() === "policy";
  const isArmMoving = useCellStore(isMoving);
  const canAnnotate = useCellStore(canControl);
  const health = useStreamHealth("camera");

  // Zooming must not hide a moving arm.
  useEffect(() => {
    if (isArmMoving) resetZoom();
  }, [isArmMoving, resetZoom]);

  const { k: scale, x, y } = transform;
  const zoomStyle = {
    transform: `translate(${x}px, ${y}px) scale(${scale})`,
    imageRendering: scale >= 4 ? "pixelated" : "auto",
    "--zoom": scale,
    "--aspect": imageSize ? imageSize.width / imageSize.height : 16 / 9,
  } as CSSProperties;
  const liveLabel = isPolicyView ? "Live · the policy gets no colour image" : "Live";

  return (
    <Panel
      title="Camera"
      gridArea="camera"
      headerContent={
        <>
          {canAnnotate && <AnnotationToolbar />}
          <div className="button-group">
            <IconButton
              label="Zoom out"
              icon={ZoomOut}
              disabled={scale <= 1}
              onClick={() => zoomBy(0.5)}
            />
            <IconButton
              label="Zoom in"
              icon={ZoomIn}
              disabled={scale >= MAX_ZOOM}
              onClick={() => zoomBy(2)}
            />
            <IconButton label="Fit" icon={Maximize} disabled={scale <= 1} onClick={resetZoom} />
          </div>
        </>
      }
    >
      <StreamViewport health={health} loadingText="Waiting for the camera">
        <div className="zoom-viewport" ref={viewport} {...(canAnnotate && handlers)}>
          <div className="zoom-layer" style={zoomStyle}>
            <div className="camera-image">
              <canvas ref={canvas} role="img" aria-label="Camera picture" />
              {imageSize && <PromptOverlay imageSize={imageSize} draggedBox={draggedBox} />}
            </div>
          </div>
        </div>
        {health.freshness === "live" && (
          <span className="stream-badge" data-severity={isFrozen ? "info" : "success"}>
            {isFrozen ? "Frozen frame" : liveLabel}
            {scale > 1 && ` · ${scale.toFixed(1)}×`}
          </span>
        )}
      </StreamViewport>
      <MaskBar />
    </Panel>
  );
}
