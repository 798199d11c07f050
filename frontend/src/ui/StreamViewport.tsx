import type { ReactNode } from "react";

export interface StreamHealth {
  /** "none" until the first frame arrives. */
  freshness: "none" | "live" | "stale" | "recorded";
  isOffline: boolean;
}

interface Props {
  health: StreamHealth;
  loadingText: string;
  children: ReactNode;
}

/** Displays streamed images, and dims and labels them when they are stale. */
export function StreamViewport({ health: { freshness, isOffline }, loadingText, children }: Props) {
  return (
    <div className="stream-viewport" data-freshness={freshness}>
      <div className="stream-content">{children}</div>
      {freshness === "none" && (
        <p className="placeholder">{isOffline ? "No picture" : loadingText}</p>
      )}
      {freshness === "stale" && (
        <p className="placeholder">
          <strong>Not live</strong>
        </p>
      )}
    </div>
  );
}
