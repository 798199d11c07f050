import type { Box } from "../../api/types";

export interface Pixel {
  x: number;
  y: number;
}

/**
 * Returns the image pixel under the pointer, which may lie outside the image. The canvas has the
 * image's resolution, and its client rectangle already includes zoom, pan and letterboxing.
 */
export function getPixelAtPointer(
  canvas: HTMLCanvasElement,
  pointer: { clientX: number; clientY: number },
) {
  const rect = canvas.getBoundingClientRect();
  return {
    x: Math.floor(((pointer.clientX - rect.left) / rect.width) * canvas.width),
    y: Math.floor(((pointer.clientY - rect.top) / rect.height) * canvas.height),
  };
}

export function isInsideImage(canvas: HTMLCanvasElement, { x, y }: Pixel): boolean {
  return x >= 0 && x < canvas.width && y >= 0 && y < canvas.height;
}

/** Returns the box with the opposite corners `start` and `end`, clamped to the image. */
export function buildClampedBox(canvas: HTMLCanvasElement, start: Pixel, end: Pixel): Box {
  const clamp = (value: number, size: number) => Math.min(Math.max(value, 0), size - 1);
  return {
    left: clamp(Math.min(start.x, end.x), canvas.width),
    top: clamp(Math.min(start.y, end.y), canvas.height),
    right: clamp(Math.max(start.x, end.x), canvas.width),
    bottom: clamp(Math.max(start.y, end.y), canvas.height),
  };
}
