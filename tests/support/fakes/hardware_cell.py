"""A complete cell of fake devices, backed by one simulator, with realistic mounting errors.

The hand has a yaw offset on the flange, the tactile sensors are permuted and rolled, and the force
reading is biased, negated and in tool axes. Set-up must identify each of these.
"""

import threading
import time
from collections import deque
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from policy_runtime.devices import FINGER_NAMES, FRAME_PERIOD_S
from sim_trainer.cell.simulator import CellSimulator
from sim_trainer.physics.interface import TICK_S
from tests.support.fakes.cell_files import (
    START_POSE,
    STUB_PYTHONPATH,
    build_arm_table,
    make_flange_from_ee,
    write_cell_file,
)
from tests.support.fakes.frame_files import publish_frame
from tests.support.fakes.gen3 import FakeGen3
from tests.support.fakes.openhand import MOTOR_MINIMUMS, FakeOpenHand

HAND_YAW_DEGREES = 24.0
SENSOR_NAMES = ("tip-c", "tip-a", "tip-b")
"""The sensors on the right finger, the left finger and the thumb."""
SENSOR_ROLLS_DEGREES = (100.0, -140.0, 35.0)
ZED_LATENCY_S = 2.5 / 30
"""From exposure until the frame reaches the computer: 2 to 3 frame periods, by Stereolabs."""
_FORCE_BIAS_N = np.array([3.0, -2.0, 5.0])


class FakeHardwareCell:
    """Runs the simulator in real time on a thread, within a `with` block.

    Serve `cell_file` with `environment`. Hold `lock` while using `simulator` from another thread.
    """

    def __init__(self, directory: Path, part: str = "cylinder", seed: int = 3) -> None:
        self._directory, self._exit_stack, self.lock = directory, ExitStack(), threading.RLock()
        self._ee_from_flange = np.linalg.inv(make_flange_from_ee(HAND_YAW_DEGREES))
        self.simulator = CellSimulator(part, seed)
        self.grasp_error_scale = 0.0
        """The next grasp's misalignment, as a fraction of the standard trial's range."""
        self.arm = self._exit_stack.enter_context(FakeGen3(START_POSE @ self._ee_from_flange))
        self.hand = self._exit_stack.enter_context(FakeOpenHand())
        self.push_force = np.zeros(3)
        """An operator's push on the hand, in newtons in base axes."""
        self.pressed_finger: str | None = None
        """The finger whose sensor an operator is pressing."""
        self.frozen_cameras, self.unplugged_cameras = set[str](), set[str]()
        """Each may contain "zed" and any of `SENSOR_NAMES`."""
        self._is_hand_closed, self._is_running = True, True
        self._zed_queue: deque[tuple[float, object]] = deque()
        """Frames in transit, each with its arrival time."""
        self._step_physics()
        self._render_frames()
        self._deliver_zed_frames(np.inf)
        self.environment = {"FAKE_LAB": str(directory), "PYTHONPATH": STUB_PYTHONPATH}
        self.cell_file = write_cell_file(
            directory / "lab.toml",
            arm=build_arm_table(self.arm),
            hand={
                "driver": "openhand",
                "port": self.hand.port,
                "ids": [1, 2, 3, 4],
                "minimums": MOTOR_MINIMUMS,
            },
            camera={"driver": "zed", "serial": 12345678},
            tactile={"driver": "fake-allsight", "paths": sorted(SENSOR_NAMES)},
        )

    def __enter__(self) -> Self:
        self._thread = threading.Thread(target=self._run_simulation, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._is_running = False
        self._thread.join()
        self._exit_stack.close()

    @property
    def base_from_ee(self) -> np.ndarray:
        return self.arm.base_from_flange @ np.linalg.inv(self._ee_from_flange)

    def _run_simulation(self) -> None:
        next_step_time = next_frame_time = time.monotonic()
        while self._is_running:
            now = time.monotonic()
            with self.lock:
                if now >= next_step_time:
                    next_step_time = max(next_step_time + TICK_S, now - TICK_S)
                    self._step_physics()
                if now >= next_frame_time:
                    next_frame_time = max(next_frame_time + FRAME_PERIOD_S, now)
                    self._render_frames()
            self._deliver_zed_frames(time.monotonic())
            next_arrival_time = self._zed_queue[0][0] if self._zed_queue else np.inf
            wake_time = min(next_step_time, next_frame_time, next_arrival_time)
            time.sleep(max(wake_time - time.monotonic(), 0.001))

    def _step_physics(self) -> None:
        simulator, world = self.simulator, self.simulator.world
        if self.hand.is_closed != self._is_hand_closed:
            self._is_hand_closed = self.hand.is_closed
            if self._is_hand_closed:
                grasps = world.sample_grasps(world.all_indices, self.grasp_error_scale)
                world.start_episodes(world.all_indices, grasps)
            else:
                simulator.set_grip(closed=False)
                # The operator removes the part from the workspace.
                world.physics.datas[0].qpos[-7:-4] = (-2, 2, 0.1)
            simulator.advance_to_pose(self.base_from_ee)
        simulator.follow_pose(self.base_from_ee)
        simulator.advance(TICK_S)
        self.arm.force = simulator.get_arm_state().force + self.push_force + _FORCE_BIAS_N

    def _render_frames(self) -> None:
        arrival_time = time.monotonic() + ZED_LATENCY_S
        frame, tactile_frame = self.simulator.get_camera_frame(), self.simulator.get_tactile_frame()
        self._zed_queue.append(
            (arrival_time, ("SUCCESS", frame.rgb, frame.depth, frame.intrinsics))
        )
        for finger, sensor_name, image, roll_degrees in zip(
            FINGER_NAMES, SENSOR_NAMES, tactile_frame.images, SENSOR_ROLLS_DEGREES, strict=True
        ):
            if finger == self.pressed_finger:
                imprint = cv2.circle(np.zeros_like(image), (90, 70), 25, (40,) * 3, -1)
                image = cv2.add(image, imprint)
            # Roll the gel's image about its centre, and place it off-centre in a 4:3 frame.
            transform = cv2.getRotationMatrix2D((119.5, 119.5), roll_degrees, 1)
            transform[0, 2] += 47
            sensor_image = cv2.warpAffine(image, transform, (320, 240))
            self._publish_frame(sensor_name, cv2.cvtColor(sensor_image, cv2.COLOR_RGB2BGR))

    def _deliver_zed_frames(self, now: float) -> None:
        while self._zed_queue and self._zed_queue[0][0] <= now:
            self._publish_frame("zed", self._zed_queue.popleft()[1])

    def _publish_frame(self, camera_name: str, frame: object) -> None:
        if camera_name not in self.frozen_cameras:
            is_unplugged = camera_name in self.unplugged_cameras
            publish_frame(self._directory / camera_name, None if is_unplugged else frame)
