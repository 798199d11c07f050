import { type PointerEvent, type RefObject, useRef, useState } from "react";
import type { Box } from "../../api/types";
import { useDraftStore } from "../../state/annotationDraft";
import { showNotice } from "../../state/notices";
import { addPrompt } from "../annotation/prompts";
import { buildClampedBox, getPixelAtPointer, isInsideImage, type Pixel } from "./pixels";

// The distance, in CSS pixels, at which a press becomes a drag. Touch is less precise than a mouse.
const getDragThreshold = (event: PointerEvent) => (event.pointerType === "touch" ? 10 : 4);

const DOUBLE_CLICK_INTERVAL_MS = 500;

const getDistance = (a: Pick<PointerGesture, "clientX" | "clientY">, b: PointerEvent) =>
  Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/** Pointer events carry no click count. */
const isDoubleClick = (first: PointerEvent | null, second: PointerEvent) =>
  first?.button === second.button &&
  second.timeStamp - first.timeStamp < DOUBLE_CLICK_INTERVAL_MS &&
  getDistance(first, second) <= 2 * getDragThreshold(second);

interface PointerGesture {
  clientX: number;
  clientY: number;
  pixel: Pixel;
  isBoxTool: boolean;
  isDrag: boolean;
}

/** Converts pointer gestures on the image to point and box prompts. Pans and pinches add none. */
export function usePromptInput(canvasRef: RefObject<HTMLCanvasElement | null>) {
  const activeGesture = useRef<PointerGesture | null>(null);
  const lastClick = useRef<PointerEvent | null>(null);
  const [draggedBox, setDraggedBox] = useState<Box | null>(null);
  const getCanvas = () => canvasRef.current as HTMLCanvasElement;
  const buildDragBox = (gesture: PointerGesture, event: PointerEvent) =>
    buildClampedBox(getCanvas(), gesture.pixel, getPixelAtPointer(getCanvas(), event));

  function resetGesture() {
    activeGesture.current = null;
    setDraggedBox(null);
  }

  function onPointerDown(event: PointerEvent) {
    if (!event.isPrimary || (event.button !== 0 && event.button !== 2)) return resetGesture();
    event.currentTarget.setPointerCapture(event.pointerId);
    activeGesture.current = {
      clientX: event.clientX,
      clientY: event.clientY,
      pixel: getPixelAtPointer(getCanvas(), event),
      isBoxTool: useDraftStore.getState().tool === "box" && event.button === 0,
      isDrag: false,
    };
  }

  function onPointerMove(event: PointerEvent) {
    const gesture = activeGesture.current;
    if (!gesture) return;
    gesture.isDrag ||= getDistance(gesture, event) > getDragThreshold(event);
    if (gesture.isDrag && gesture.isBoxTool) setDraggedBox(buildDragBox(gesture, event));
  }

  function onPointerUp(event: PointerEvent) {
    const gesture = activeGesture.current;
    resetGesture();
    if (!gesture) return;
    if (gesture.isDrag) {
      if (gesture.isBoxTool) addPrompt({ box: buildDragBox(gesture, event) });
    } else if (isInsideImage(getCanvas(), gesture.pixel)) {
      // The first click activates the other part, so a double click would mark both parts.
      const isRepeat = isDoubleClick(lastClick.current, event);
      lastClick.current = event;
      if (isRepeat) return;
      const isExclusion =
        useDraftStore.getState().tool === "exclude" || event.button === 2 || event.shiftKey;
      addPrompt({ point: { ...gesture.pixel, include: !isExclusion } });
    } else {
      showNotice("That click was outside the picture. Click on the part, inside the picture.");
    }
  }

  return {
    draggedBox,
    handlers: {
      onPointerDown,
      onPointerMove,
      onPointerUp,
      onPointerCancel: resetGesture,
      onContextMenu: (event: { preventDefault(): void }) => event.preventDefault(),
    },
  };
}
