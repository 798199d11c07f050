import type { Box, Mask, Role } from "../../api/types";
import { getThemeColour } from "../../ui/theme";

type RowSegment = [y: number, left: number, end: number];

/** Decodes a run-length mask into foreground segments, each within one row. `end` is exclusive. */
function decodeRowSegments({ runs, width }: Mask): RowSegment[] {
  const segments: RowSegment[] = [];
  let position = 0;
  runs.forEach((runLength, index) => {
    const end = position + runLength;
    while (index % 2 === 1 && position < end) {
      const left = position % width;
      const length = Math.min(end - position, width - left);
      segments.push([Math.floor(position / width), left, left + length]);
      position += length;
    }
    position = end;
  });
  return segments;
}

/** Returns the mask's bounding box in pixels. `right` and `bottom` are exclusive. */
export function computeBoundingBox(mask: Mask): Box {
  return decodeRowSegments(mask).reduce(
    (box, [y, left, end]) => ({
      left: Math.min(box.left, left),
      top: Math.min(box.top, y),
      right: Math.max(box.right, end),
      bottom: Math.max(box.bottom, y + 1),
    }),
    { left: Infinity, top: Infinity, right: 0, bottom: 0 },
  );
}

/** Draws the mask with a translucent fill and an opaque outline. One unit is one image pixel. */
export function drawMask(
  context: CanvasRenderingContext2D,
  mask: Mask,
  role: Role,
  fillOpacity = 0.38,
) {
  const { width, height } = mask;
  const segments = decodeRowSegments(mask);
  const bitmap = new Uint8Array(width * height);
  for (const [y, left, end] of segments) bitmap.fill(1, y * width + left, y * width + end);

  context.fillStyle = getThemeColour(role);
  context.globalAlpha = fillOpacity;
  for (const [y, left, end] of segments) context.fillRect(left, y, end - left, 1);
  context.globalAlpha = 1;
  for (const [y, left, end] of segments) {
    for (let x = left; x < end; x++) {
      const pixelIndex = y * width + x;
      const isInterior =
        x > left && x < end - 1 && bitmap[pixelIndex - width] && bitmap[pixelIndex + width];
      if (!isInterior) context.fillRect(x, y, 1, 1);
    }
  }
}
