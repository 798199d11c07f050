import { Pause, Play, StepBack, StepForward } from "lucide-react";
import type { ReactNode } from "react";
import { formatDecimal } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { SegmentedControl } from "../../ui/SegmentedControl";
import { useShortcuts } from "../../ui/useShortcuts";
import type { usePlayer } from "./usePlayer";

const SPEED_OPTIONS = [0.25, 0.5, 1, 2, 4].map((value) => ({
  value,
  label: `${value}×`,
  hint: "The speed of the replay",
}));

interface Props {
  player: ReturnType<typeof usePlayer>;
  children?: ReactNode;
}

export function PlaybackControls({ player, children }: Props) {
  const { frameIndex, lastFrameIndex, time, isPlaying, speed, setSpeed, seek, togglePlayback } =
    player;
  const [stepBack, stepForward] = [() => seek(frameIndex - 1), () => seek(frameIndex + 1)];
  useShortcuts({ p: togglePlayback, arrowleft: stepBack, arrowright: stepForward });
  return (
    <section className="playback-controls" aria-label="Replay controls">
      <div className="button-group">
        <IconButton label="Step back" icon={StepBack} onClick={stepBack} />
        <IconButton
          label={isPlaying ? "Pause" : "Play"}
          icon={isPlaying ? Pause : Play}
          onClick={togglePlayback}
        />
        <IconButton label="Step forward" icon={StepForward} onClick={stepForward} />
      </div>
      <input
        type="range"
        aria-label="Frame"
        aria-valuetext={`${formatDecimal(time)} seconds`}
        max={lastFrameIndex}
        value={frameIndex}
        onChange={(event) => seek(event.target.valueAsNumber)}
      />
      <span className="muted">
        Frame {frameIndex + 1} of {lastFrameIndex + 1}
      </span>
      <SegmentedControl
        label="Replay speed"
        options={SPEED_OPTIONS}
        value={speed}
        onChange={setSpeed}
      />
      {children}
    </section>
  );
}
