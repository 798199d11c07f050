/** Resizes `canvas`, fills it with `image`, and returns its context for drawing overlays. */
export function drawImage(
  canvas: HTMLCanvasElement | null,
  image: ImageBitmap,
  width = image.width,
  height = image.height,
) {
  if (!canvas) return null;
  // Assigning a dimension reallocates the canvas, even if the value is unchanged.
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  const context = canvas.getContext("2d", { alpha: false });
  context?.drawImage(image, 0, 0, width, height);
  return context;
}
