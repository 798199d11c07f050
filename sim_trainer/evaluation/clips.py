"""A short video of one simulated trial."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from policy_runtime.utils.atomic_files import open_atomic
from sim_trainer.assemblies.prism import Part
from sim_trainer.evaluation.episode import ActionSourceFactory, EpisodeSpec, run_episode
from sim_trainer.sensors.camera import AppearanceConfig, SimulatedCamera
from sim_trainer.task import RATE_HZ, Task, TaskConfig

_MAX_DURATION_S = 10
_FRAME_SIZE = 448, 251


def record_clip(factory: ActionSourceFactory, part: Part, seed: int, path: Path) -> None:
    """Write the first 10 s of the part's episode 0, whatever its result, as an animated WebP."""
    frames: list[Image.Image] = []

    def create_recording_source(task: Task) -> Callable[[], np.ndarray]:
        compute_actions, rng = factory(task), np.random.default_rng(seed)
        camera = SimulatedCamera(task.world.physics, AppearanceConfig(), rng)

        def capture_and_compute_actions() -> np.ndarray:
            frames.append(Image.fromarray(camera.capture()[0]).resize(_FRAME_SIZE))
            return compute_actions()

        return capture_and_compute_actions

    spec = EpisodeSpec(part, 0, seed, TaskConfig(time_limit_s=_MAX_DURATION_S))
    run_episode(create_recording_source, spec)
    with open_atomic(path) as file:
        frames[0].save(file, "WEBP", append_images=frames[1:], duration=1000 // RATE_HZ, method=0)
