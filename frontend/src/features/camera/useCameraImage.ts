import { type RefObject, useContext, useEffect, useState } from "react";
import { type Mask, ROLES, type Role } from "../../api/types";
import { useDraftStore } from "../../state/annotationDraft";
import { FrameSourceContext } from "../../state/frames";
import { drawImage } from "../../ui/canvas";
import { drawMask } from "../annotation/maskDrawing";

export interface ImageSize {
  width: number;
  height: number;
}

/** Draws the frozen or current frame and its masks. Returns the image size in pixels. */
export function useCameraImage(canvas: RefObject<HTMLCanvasElement | null>): ImageSize | null {
  const frameSource = useContext(FrameSourceContext);
  const frozenFrame = useDraftStore((draft) => (frameSource.isLive ? draft.frozenFrame : null));
  const [imageSize, setImageSize] = useState<ImageSize | null>(null);

  useEffect(() => {
    function drawFrame(
      image: ImageBitmap,
      { width, height }: ImageSize,
      getMask: (role: Role) => Mask | null,
    ) {
      const context = drawImage(canvas.current, image, width, height);
      for (const role of ROLES) {
        const mask = getMask(role);
        if (context && mask) drawMask(context, mask, role);
      }
      setImageSize((previous) =>
        previous?.width === width && previous.height === height ? previous : { width, height },
      );
    }

    if (frozenFrame) {
      return drawFrame(
        frozenFrame.image,
        frozenFrame.annotation,
        (role) => frozenFrame.annotation[role].mask,
      );
    }
    return frameSource.subscribe(({ header, image }) =>
      drawFrame(image, header.camera, (role) => header[`${role}_mask`]),
    );
  }, [canvas, frameSource, frozenFrame]);

  return imageSize;
}
