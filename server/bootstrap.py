"""Constructs the server's services, and starts and closes them in order."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from policy_runtime.cell.config import CellConfig
from policy_runtime.perception.tracking.factory import TrackerKind
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from server.api.request_authorizer import RequestAuthorizer
from server.api.setup_report import SetupReportBuilder
from server.api.status import StatusBuilder
from server.campaigns.history import HistoryEditor
from server.campaigns.runner import CampaignRunner
from server.campaigns.service import CampaignService
from server.cell.authorization import AuthorizationRegistry
from server.cell.factory import create_cell
from server.cell.health_monitor import HealthMonitor
from server.cell.interface import Cell, ControlConfig
from server.cell.motion_supervisor import MotionSupervisor
from server.cell.state_machine import CellStateMachine
from server.jobs.service import JobService
from server.jobs.submission import ComputeTargets
from server.services.annotation import AnnotationService
from server.services.commissioning import CommissioningService
from server.services.control_ownership import ControlOwnershipService
from server.services.grasp import GraspService
from server.services.hand_eye_calibration import HandEyeCalibrationService
from server.services.jog import JogService
from server.services.lifecycle import CellLifecycleService
from server.services.motion import MotionEnableService, MotionService, StartPoseService
from server.services.operation_gate import OperationGate
from server.services.parts import PartService
from server.services.policy_library import PolicyLibraryService
from server.services.policy_selection import PolicySelectionService
from server.services.pretrial_checks import PretrialCheckService
from server.services.scene import DEFAULT_PART_NAME, DisturbanceService, SceneService
from server.services.scene_state import LoadedScene, SceneState
from server.services.setup_checks import SetupCheckService
from server.services.tracking import TrackingService
from server.services.trial import TrialService
from server.services.trial_records import TrialRecordService
from server.setup.camera_monitor import CameraPoseMonitor
from server.setup.progress import SetupProgress
from server.storage.data_directory import DataDirectory
from server.storage.policies import PolicyLibrary
from server.streaming.hub import StreamHub
from server.workers.proxies import AssetProxy, RerunProxy, ResultsProxy
from server.workers.segmentation_proxy import SegmentationProxy

logger = logging.getLogger(__name__)

_SHUTDOWN_RESULT = MotionResult("stopped", ReasonCode.SERVER_SHUTDOWN, "The server was shut down.")
_CAMPAIGN_SHUTDOWN_TIMEOUT_S = 5.0
_RESULTS_WORKER_DELAY_S = 5.0
"""Starts the results worker before the first request for results, but after the first video."""


@dataclass(frozen=True)
class ServerConfig:
    """The options of `pegboard serve` that the services depend on."""

    policy: str
    """The initially selected policy: a shipped policy's name or a bundle directory."""
    tracker_kind: TrackerKind
    segmentation_model: str
    compute_targets: ComputeTargets
    cell_config: CellConfig | None = None
    cell_file: Path | None = None
    """The source of `cell_config`. Both are None for the fully simulated cell."""


class ServiceContainer:
    """Wires the services together. Construction starts no task and no process."""

    def __init__(self, storage: DataDirectory, config: ServerConfig) -> None:
        policy_library = PolicyLibrary(storage.path, config.policy)
        control_config = ControlConfig(
            policy_library.selected_directory, config.tracker_kind, config.segmentation_model
        )

        # The cell, its state and its supervision.
        cell = create_cell(config.cell_config, config.cell_file, control_config)
        capabilities = cell.capabilities
        state_machine = CellStateMachine(capabilities.requires_motion_enable)
        health_monitor = HealthMonitor(cell, state_machine, storage.get_disk_space_blocker)
        authorizations = AuthorizationRegistry()
        supervisor = MotionSupervisor(cell, state_machine, health_monitor, authorizations)
        setup_progress = SetupProgress(cell, storage.settings)
        hand_pass = setup_progress.get_pass("hand")
        camera_monitor = CameraPoseMonitor(cell, hand_pass.finger_positions if hand_pass else None)
        scene = LoadedScene(DEFAULT_PART_NAME, 0) if cell.simulation else LoadedScene("", None)
        scene_state = SceneState(scene, cell.hand.is_loaded_by_reset)
        gate = OperationGate(
            cell,
            state_machine,
            health_monitor,
            supervisor,
            setup_progress,
            camera_monitor,
            scene_state,
            policy_library,
            storage.parts,
        )

        # Background workers, and the services that do not change the cell.
        segmenter = SegmentationProxy(config.segmentation_model)
        results_worker = ResultsProxy(storage.database)
        rerun_worker = RerunProxy()
        asset_worker = AssetProxy()
        annotations = AnnotationService(segmenter)
        parts = PartService(storage.parts, asset_worker)
        library_service = PolicyLibraryService(storage, policy_library, asset_worker)
        jobs = JobService(
            storage,
            policy_library,
            config.compute_targets,
            get_tactile_references=cell.copy_tactile_references,
            is_tactile_simulated="tactile" not in capabilities.hardware_devices,
            is_hardware_trial_running=lambda: (
                bool(capabilities.hardware_devices) and state_machine.state == "running"
            ),
        )

        # Operations on the cell.
        policy_selection = PolicySelectionService(
            cell.control, state_machine, health_monitor, gate, policy_library, library_service
        )
        tracking = TrackingService(cell.control, gate, annotations)
        grasp = GraspService(cell, gate, scene_state, camera_monitor)
        motion = MotionService(cell, supervisor, gate, setup_progress, scene_state)
        motion_enable = MotionEnableService(
            state_machine, health_monitor, supervisor, setup_progress
        )
        jog = JogService(motion, authorizations)
        start_poses = StartPoseService(cell, storage.settings)
        scenes = SceneService(
            cell, scene_state, storage.parts, setup_progress, camera_monitor, tracking, grasp
        )
        disturbances = DisturbanceService(cell, state_machine, gate, scene_state, storage.trials)
        trial_records = TrialRecordService(storage.trials, state_machine)
        lifecycle = CellLifecycleService(
            cell, state_machine, health_monitor, gate, scenes, grasp, trial_records
        )
        pretrial_checks = PretrialCheckService(
            cell, health_monitor, gate, camera_monitor, policy_library, policy_selection
        )
        trials = TrialService(
            cell,
            supervisor,
            gate,
            pretrial_checks,
            setup_progress,
            scene_state,
            storage.trials,
            trial_records,
        )

        # Set-up.
        setup_checks = SetupCheckService(
            cell,
            state_machine,
            health_monitor,
            gate,
            setup_progress,
            camera_monitor,
            scene_state,
            tracking,
        )
        commissioning = CommissioningService(
            cell.control, supervisor, gate, pretrial_checks, setup_progress
        )
        hand_eye = HandEyeCalibrationService(
            cell, setup_progress, camera_monitor, scene_state, motion, tracking
        )
        setup_report = SetupReportBuilder(
            cell, setup_progress, camera_monitor, hand_eye, policy_library
        )

        # Campaigns.
        runner = CampaignRunner(
            cell,
            gate,
            scene_state,
            lifecycle,
            tracking,
            motion,
            trials,
            policy_selection,
            storage.campaigns,
            storage.parts,
        )
        campaigns = CampaignService(
            capabilities, gate, policy_selection, runner, storage.campaigns, storage.parts
        )
        history = HistoryEditor(storage.trials, storage.campaigns, trial_records, campaigns)

        # Viewers. The status lists who has control, which depends on the hub, hence the lambda.
        stream_hub = StreamHub(cell.channels.telemetry, lambda: status_builder.build_status())
        ownership = ControlOwnershipService(stream_hub.find_viewer)
        authorizer = RequestAuthorizer(
            capabilities, authorizations, ownership, campaigns, stream_hub
        )
        status_builder: StatusBuilder = StatusBuilder(
            cell,
            state_machine,
            gate,
            scene_state,
            setup_progress,
            start_poses,
            trial_records,
            annotations,
            segmenter,
            ownership,
            campaigns,
            policy_library,
            storage.parts,
        )

        route_services = (
            annotations, authorizer, campaigns, commissioning, disturbances, grasp, hand_eye,
            history, jobs, jog, library_service, lifecycle, motion, motion_enable, ownership, parts,
            policy_library, policy_selection, rerun_worker, results_worker, setup_checks,
            setup_report, start_poses, state_machine, status_builder, storage.trials, stream_hub,
            supervisor, tracking, trials,
        )  # fmt: skip
        self.services_by_type: Mapping[type, object] = {
            Cell: cell,
            **{type(service): service for service in route_services},
        }
        """What routes can depend on; see `server.api.dependencies`."""

        self._stream_hub, self._jobs, self._lifecycle = stream_hub, jobs, lifecycle
        self._health_monitor, self._supervisor = health_monitor, supervisor
        self._trials, self._campaigns = trials, campaigns
        self._segmenter, self._results_worker = segmenter, results_worker
        self._closing_order = (
            health_monitor,
            segmenter,
            cell.processes,
            jobs,
            asset_worker,
            results_worker,
            rerun_worker,
        )

    async def start(self) -> None:
        """Start the cell's processes and the background tasks, and wait until the cell is ready."""
        self._stream_hub.start()
        self._jobs.start()
        await self._lifecycle.start_cell()
        self._health_monitor.start()
        self._trials.restore_last_trial()
        # The segmenter starts last, so that loading its model does not delay the first video.
        self._segmenter.start()
        asyncio.get_running_loop().call_later(_RESULTS_WORKER_DELAY_S, self._results_worker.start)

    async def stop_activity(self) -> None:
        """Stop the arm for a shutdown, and wait until the trial and the campaign are stored."""
        logger.info("The server is shutting down")
        await self._supervisor.stop_motion(_SHUTDOWN_RESULT)
        await self._supervisor.wait_for_motion_cleanup()
        await self._campaigns.wait_until_stopped(_CAMPAIGN_SHUTDOWN_TIMEOUT_S)

    def close(self) -> None:
        """End all tasks and worker processes. Jobs keep running. This may be called repeatedly."""
        for service in self._closing_order:
            service.close()
