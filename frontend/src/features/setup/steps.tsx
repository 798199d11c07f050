import type { ReactNode } from "react";
import { api } from "../../api/client";
import type { SetupStep } from "../../api/types";
import { HandEyeCalibration } from "./HandEyeCalibration";
import { SetupActionButton } from "./SetupActionButton";

interface StepDefinition {
  title: string;
  instructions: string;
  controls: ReactNode;
  /** Whether the step is offered on simulated devices, which do not require it. */
  allowsPractice?: boolean;
}

const PUSH_LABELS = { up: "Up", back: "Toward the base", left: "To the arm's left" } as const;
const FINGER_LABELS = { right: "Right finger", left: "Left finger", thumb: "Thumb" } as const;

const getTypedEntries = <Key extends string>(labels: Record<Key, string>) =>
  Object.entries(labels) as [Key, string][];

const renderCommissioningButton = (
  label: string,
  pendingLabel: string,
  step: "axes" | "rehearsal" | "approach",
) => (
  <SetupActionButton
    label={label}
    pendingLabel={pendingLabel}
    request={() => api.POST("/api/setup/commission/{step}", { params: { path: { step } } })}
  />
);

export const STEP_DEFINITIONS: Record<SetupStep["name"], StepDefinition> = {
  force: {
    title: "Force direction",
    instructions:
      "Point the hand down with the arm's own controls. For each direction, press the button with your hands off, then push the wrist that way with about 10 N for a second, and let go.",
    controls: getTypedEntries(PUSH_LABELS).map(([direction, label]) => (
      <SetupActionButton
        key={direction}
        label={label}
        pendingLabel="Push now…"
        request={() => api.POST("/api/setup/force/{way}", { params: { path: { way: direction } } })}
      />
    )),
  },
  drift: {
    title: "Force drift",
    instructions: "Leave the hand in free air, and keep clear of the arm for five seconds.",
    controls: (
      <SetupActionButton
        label="Measure drift"
        pendingLabel="Keep clear…"
        request={() => api.POST("/api/setup/drift")}
      />
    ),
  },
  axes: {
    title: "Small moves",
    instructions:
      "With 50 mm of free air all round the hand, enable motion. It goes 10 mm up, away from the base and to the arm's left, then turns 5° about each axis with the fingertips staying put. Press Stop if you see anything else.",
    controls: renderCommissioningButton("Make the small moves", "Moving…", "axes"),
  },
  camera: {
    title: "Camera calibration",
    instructions:
      "Fix the board to the hand, facing the camera. Jog it to the middle of the picture, 80 mm clear of everything. The arm can then take a dozen views by itself, up to 50 mm and 20° from there; or jog it and take each view yourself.",
    controls: <HandEyeCalibration />,
    allowsPractice: true,
  },
  hand: {
    title: "Hand mounting",
    instructions:
      "Take the board off, open the hand, and jog it to the middle of the picture, about 60 mm above the socket. This measures its yaw on the flange, and keeps its shape to catch a bumped camera by.",
    controls: (
      <>
        <SetupActionButton label="Measure the hand" request={() => api.POST("/api/setup/hand")} />
        <SetupActionButton
          label="Check the camera"
          request={() => api.POST("/api/setup/camera-check")}
        />
      </>
    ),
    allowsPractice: true,
  },
  fingers: {
    title: "Which sensor is which",
    instructions:
      "Open the hand. For each finger, press its button, then press its gel. Right and left are as seen from above, standing behind the thumb.",
    controls: getTypedEntries(FINGER_LABELS).map(([finger, label]) => (
      <SetupActionButton
        key={finger}
        label={label}
        pendingLabel="Press it now…"
        request={() => api.POST("/api/setup/fingers/{finger}", { params: { path: { finger } } })}
      />
    )),
  },
  roll: {
    title: "Sensor roll",
    instructions:
      "Close the hand on a round part, held upright in its middle. Each picture is then turned so that its contact is at the bottom, the half that the policy sees.",
    controls: (
      <SetupActionButton label="Measure the rolls" request={() => api.POST("/api/setup/roll")} />
    ),
    allowsPractice: true,
  },
  rehearsal: {
    title: "Policy without motion",
    instructions:
      "On the Live page, load a part, jog it 50 mm above the socket and 60 mm to one side, and click both. The policy then runs for two seconds, and must head for the socket. The arm stays still.",
    controls: renderCommissioningButton("Run the policy", "Running…", "rehearsal"),
  },
  approach: {
    title: "Slow approach",
    instructions:
      "From the same place, the policy brings the part over the socket at a quarter of its speed, and stops in free air. Passing unlocks full speed.",
    controls: renderCommissioningButton("Approach slowly", "Moving…", "approach"),
  },
};
