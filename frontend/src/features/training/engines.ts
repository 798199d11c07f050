/** The engine of a job whose request names none. */
export const DEFAULT_ENGINE = "mujoco";

/** Display names of the built-in physics engines. */
export const ENGINE_LABELS: Record<string, string> = {
  mujoco: "MuJoCo",
  "mujoco-warp": "MuJoCo Warp",
};
