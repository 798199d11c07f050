import { useContext, useEffect, useState } from "react";
import type { ViewMode } from "../api/types";
import { FrameSourceContext } from "./frames";

/**
 * The view mode of the displayed frame. In a blinded trial it is "raw", whichever was requested.
 */
export function useDisplayedViewMode(): ViewMode {
  const frameSource = useContext(FrameSourceContext);
  const [viewMode, setViewMode] = useState<ViewMode>("raw");
  useEffect(() => frameSource.subscribe(({ header }) => setViewMode(header.view)), [frameSource]);
  return viewMode;
}
