import { Minus, Plus } from "lucide-react";
import { type Box, ROLES } from "../../api/types";
import { type PromptEdit, useDraftStore } from "../../state/annotationDraft";
import type { ImageSize } from "./useCameraImage";

/**
 * Draws the prompt points and boxes. Positions are percentages of the image, so they follow zoom.
 */
export function PromptOverlay({
  imageSize,
  draggedBox,
}: {
  imageSize: ImageSize;
  draggedBox: Box | null;
}) {
  const annotation = useDraftStore((draft) => draft.frozenFrame?.annotation);
  const pendingEdits = useDraftStore((draft) => draft.pendingEdits);
  const appliedEdits = ROLES.flatMap((role): PromptEdit[] => [
    { role, box: annotation?.[role].box ?? undefined },
    ...(annotation?.[role].points ?? []).map((point) => ({ role, point })),
  ]);

  const toPercentX = (x: number) => `${((x + 0.5) / imageSize.width) * 100}%`;
  const toPercentY = (y: number) => `${((y + 0.5) / imageSize.height) * 100}%`;
  const getBoxStyle = ({ left, top, right, bottom }: Box) => ({
    left: toPercentX(left),
    top: toPercentY(top),
    right: toPercentX(imageSize.width - 1 - right),
    bottom: toPercentY(imageSize.height - 1 - bottom),
  });

  return (
    <>
      {[...appliedEdits, ...pendingEdits].map(({ role, point, box }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: prompts hold no state, and may coincide
        <div key={index} data-role={role}>
          {box && <div className="prompt-box" style={getBoxStyle(box)} />}
          {point && (
            <div
              className="prompt-point"
              style={{ left: toPercentX(point.x), top: toPercentY(point.y) }}
            >
              {point.include ? <Plus /> : <Minus />}
            </div>
          )}
        </div>
      ))}
      {draggedBox && <div className="prompt-box" style={getBoxStyle(draggedBox)} />}
    </>
  );
}
