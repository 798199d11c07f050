import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import { type RefObject, useEffect, useMemo, useState } from "react";
import { useDraftStore } from "../../state/annotationDraft";

export const MAX_ZOOM = 16;

/** The box tool uses primary drags, so panning then needs the middle button or two fingers. */
function isZoomGesture(event: MouseEvent | TouchEvent): boolean {
  const isBoxTool = useDraftStore.getState().tool === "box";
  if ("touches" in event) return !isBoxTool || event.touches.length > 1;
  return event.type === "wheel" || event.button === 1 || (event.button === 0 && !isBoxTool);
}

/** Zoom and pan by wheel, drag and pinch. */
export function useZoom(viewport: RefObject<HTMLDivElement | null>) {
  const [transform, setTransform] = useState(zoomIdentity);

  const controls = useMemo(() => {
    const getElement = () => viewport.current as HTMLDivElement;
    const behaviour = zoom<HTMLDivElement, unknown>()
      .scaleExtent([1, MAX_ZOOM])
      .touchable(true)
      .filter(isZoomGesture)
      .on("zoom", (event: D3ZoomEvent<HTMLDivElement, unknown>) => setTransform(event.transform));
    const updatePanExtent = () => {
      behaviour.translateExtent([
        [0, 0],
        [getElement().clientWidth, getElement().clientHeight],
      ]);
      behaviour.translateBy(select(getElement()), 0, 0);
    };
    return {
      attach() {
        select(getElement()).call(behaviour).on("dblclick.zoom", null);
        const observer = new ResizeObserver(updatePanExtent);
        observer.observe(getElement());
        return () => observer.disconnect();
      },
      zoomBy: (factor: number) => behaviour.scaleBy(select(getElement()), factor),
      resetZoom: () => behaviour.transform(select(getElement()), zoomIdentity),
    };
  }, [viewport]);

  useEffect(controls.attach, []);
  return { transform, zoomBy: controls.zoomBy, resetZoom: controls.resetZoom };
}
