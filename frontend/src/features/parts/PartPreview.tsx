import { useEffect, useRef } from "react";
import type { PartDraft } from "../../api/types";
import { reloadOnReconnect } from "../../state/reload";

const roundLength = (millimetres: number) => Number(millimetres.toFixed(1));

/** `symmetryOrder` is 0 for a round part, and 1 for a part without rotational symmetry. */
const formatSymmetry = (symmetryOrder: number) =>
  ["Round", "No symmetry"][symmetryOrder] ?? `${symmetryOrder}-fold symmetry`;

export function PartPreview({ draft }: { draft: PartDraft }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const element = canvas.current as HTMLCanvasElement;
    let cleanupPromise: Promise<() => void> | undefined;
    // Render only when visible, because the list may hold many parts.
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      cleanupPromise ??= import("./wireframe")
        .catch(reloadOnReconnect)
        .then(({ renderPartWireframe }) => renderPartWireframe(element, draft));
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      cleanupPromise?.then((cleanup) => cleanup());
    };
  }, [draft]);
  return (
    <figure className="preview">
      <canvas
        ref={canvas}
        role="img"
        aria-label="The part over its socket, in 3D"
        title="Drag to turn"
      />
      <figcaption>
        {draft.width_mm.map(roundLength).join(" × ")} mm, {roundLength(draft.shape.length_mm)} mm
        long · {formatSymmetry(draft.symmetry)}
      </figcaption>
    </figure>
  );
}
