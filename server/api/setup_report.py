"""Builds the `Setup` message, and the training settings that match the measured cell."""

from policy_runtime.drivers.registry import DEVICE_KINDS, SIMULATED_DRIVER
from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.blockers import NO_CAMERA_FRAME_MESSAGE
from server.cell.interface import Cell
from server.jobs.cell_config import build_cell_settings
from server.messages.setup import Mounting, Setup
from server.messages.training import CellSettings
from server.services.hand_eye_calibration import HandEyeCalibrationService
from server.setup.camera_monitor import CameraPoseMonitor, load_trained_viewpoints
from server.setup.progress import SetupProgress
from server.storage.policies import PolicyLibrary


class SetupReportBuilder:
    """Reports what set-up has measured."""

    def __init__(
        self,
        cell: Cell,
        setup_progress: SetupProgress,
        camera_monitor: CameraPoseMonitor,
        hand_eye: HandEyeCalibrationService,
        policy_library: PolicyLibrary,
    ) -> None:
        self._cell = cell
        self._progress = setup_progress
        self._camera_monitor = camera_monitor
        self._hand_eye = hand_eye
        self._policy_library = policy_library

    def build_report(self) -> Setup:
        policy_directory, monitor = self._policy_library.selected_directory, self._camera_monitor
        viewpoint = None if self._progress.is_pending("camera") else monitor.get_viewpoint()
        mounting = {
            "trained": vars(load_trained_viewpoints(policy_directory)),
            "actual": viewpoint and vars(viewpoint),
            "objection": monitor.get_blocker(policy_directory),
        }
        return Setup(
            drivers=dict.fromkeys(DEVICE_KINDS, SIMULATED_DRIVER) | self._cell.driver_names,
            steps=self._progress.list_steps(),
            mounting=Mounting.model_validate(mounting),
            hand_eye=self._hand_eye.build_report(),
        )

    def build_training_settings(self) -> CellSettings:
        self._progress.require_steps("camera", "roll", "axes")
        if not (viewpoint := self._camera_monitor.get_viewpoint()):
            raise PegboardError(NO_CAMERA_FRAME_MESSAGE)
        axes_pass = self._progress.get_pass("axes")
        return build_cell_settings(viewpoint, axes_pass.lag_s if axes_pass else None)
