import { useEffect, useRef } from "react";
import type { Mask, MaskSelection, Role } from "../../api/types";
import { applyEdit, useDraftStore } from "../../state/annotationDraft";
import { formatPercent } from "../../ui/format";
import { computeBoundingBox, drawMask } from "./maskDrawing";

/** Thumbnails of the segmentation model's alternative masks for one part. */
export function MaskCandidates({ role, selection }: { role: Role; selection: MaskSelection }) {
  const { candidates } = selection;
  if (candidates.length < 2) return null;

  return candidates.map(({ mask, score }, candidateIndex) => (
    <button
      // biome-ignore lint/suspicious/noArrayIndexKey: the API identifies a candidate by its index
      key={candidateIndex}
      type="button"
      className="candidate"
      aria-label={`Candidate ${candidateIndex + 1} for the ${role}`}
      aria-pressed={candidateIndex === selection.candidate}
      title={`Use this mask (model's score ${formatPercent(score)})`}
      onClick={() =>
        applyEdit({ role, candidate: candidateIndex }, useDraftStore.getState().role ?? role)
      }
    >
      <MaskThumbnail mask={mask} role={role} />
    </button>
  ));
}

function MaskThumbnail({ mask, role }: { mask: Mask; role: Role }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context) return;
    const crop = computeBoundingBox(mask);
    context.canvas.width = Math.max(crop.right - crop.left, 1);
    context.canvas.height = Math.max(crop.bottom - crop.top, 1);
    context.translate(-crop.left, -crop.top);
    drawMask(context, mask, role, 1);
  }, [mask, role]);
  return <canvas ref={canvas} />;
}
