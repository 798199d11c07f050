"""Builds the `Status` message from the control loop's snapshot and the server's services."""

import time
from collections import deque
from typing import Any

import numpy as np

from policy_runtime.devices import FINGER_NAMES
from policy_runtime.drivers.registry import DEVICE_KINDS
from policy_runtime.ipc.shared_value import SharedValue
from policy_runtime.telemetry.snapshot import ControlSnapshot, MotionTelemetry, TrialProgress
from server.campaigns.service import CampaignService
from server.cell.interface import Cell, CellChannels
from server.cell.state_machine import CellStateMachine
from server.messages.cell import (
    Ages,
    Blocker,
    Drive,
    Estimate,
    Finger,
    PartInfo,
    Progress,
    Rates,
    Status,
    Tracking,
)
from server.messages.setup import Hardware
from server.services.annotation import AnnotationService
from server.services.control_ownership import ControlOwnershipService
from server.services.motion import StartPoseService
from server.services.operation_gate import OperationGate
from server.services.scene_state import SceneState
from server.services.trial_records import TrialRecordService
from server.setup.progress import SetupProgress
from server.storage.parts import PartRepository
from server.storage.policies import PolicyLibrary
from server.workers.segmentation_proxy import SegmentationProxy
from sim_trainer.assemblies.catalog import PARTS, TRAINED_PART_NAMES
from sim_trainer.constants import MM

_BUILT_IN_PARTS = [
    PartInfo(name=name, trained=name in TRAINED_PART_NAMES, clearance=part.clearance)
    for name, part in PARTS.items()
]
_EMPTY_SNAPSHOT = ControlSnapshot(
    time=0.0,
    blockers={},
    fault=None,
    is_moving=False,
    motion=MotionTelemetry(np.zeros(6), np.zeros(6), np.zeros(3)),
    progress=None,
    tracking={},
    fingers=[],
    reading_times={},
)
_RATE_SAMPLE_COUNT = 4
_RATE_SAMPLE_PERIOD_S = 0.5


class RateMeter:
    """Measures how often the sensors and the control loop publish."""

    def __init__(self, channels: CellChannels) -> None:
        self._channels: dict[str, SharedValue[Any]] = {
            "camera": channels.sensors.camera,
            "tactile": channels.sensors.tactile,
            "arm": channels.sensors.arm,
            "control": channels.telemetry.snapshot,
        }
        self._samples: deque[tuple[float, dict[str, int]]] = deque(maxlen=_RATE_SAMPLE_COUNT)

    def measure_rates(self) -> Rates:
        """Return the rates in hertz, over about the last 2 s if this is called regularly."""
        now = time.monotonic()
        counts = {name: channel.write_count for name, channel in self._channels.items()}
        if not self._samples or now - self._samples[-1][0] > _RATE_SAMPLE_PERIOD_S:
            self._samples.append((now, counts))
        start_time, start_counts = self._samples[0]
        duration_s = max(now - start_time, 0.1)
        return Rates(**{name: (counts[name] - start_counts[name]) / duration_s for name in counts})


class StatusBuilder:
    """Reads from the services without blocking, since it runs on the event loop at 10 Hz."""

    def __init__(
        self,
        cell: Cell,
        state_machine: CellStateMachine,
        gate: OperationGate,
        scene_state: SceneState,
        setup_progress: SetupProgress,
        start_poses: StartPoseService,
        trial_records: TrialRecordService,
        annotations: AnnotationService,
        segmenter: SegmentationProxy,
        ownership: ControlOwnershipService,
        campaigns: CampaignService,
        policy_library: PolicyLibrary,
        part_repository: PartRepository,
    ) -> None:
        self._cell = cell
        self._state_machine = state_machine
        self._gate = gate
        self._scene_state = scene_state
        self._setup_progress = setup_progress
        self._start_poses = start_poses
        self._trial_records = trial_records
        self._annotations = annotations
        self._segmenter = segmenter
        self._ownership = ownership
        self._campaigns = campaigns
        self._policy_library = policy_library
        self._part_repository = part_repository
        self._rate_meter = RateMeter(cell.channels)

    def build_status(self) -> Status:
        # This polls the faults, so it precedes every read of the state machine.
        blockers = self._gate.get_blockers()
        state, fault = self._state_machine.state, self._state_machine.fault
        snapshot, now = self._cell.read_snapshot() or _EMPTY_SNAPSHOT, time.monotonic()
        scene, continuation = self._scene_state.scene, self._scene_state.continuation
        tracking = {
            role: Tracking(confidence=status.confidence, lost=status.is_lost)
            for role, status in snapshot.tracking.items()
        }
        ages = {device: now - timestamp for device, timestamp in snapshot.reading_times.items()}
        return Status(
            state=state,
            blockers=[Blocker(code=code, message=message) for code, message in blockers.items()],
            fault=fault.message if fault and state == "fault" else None,
            simulated=self._cell.capabilities.is_simulated,
            hardware=self._build_hardware_status(),
            part=scene.part_name,
            part_digest=scene.part_digest,
            seed=scene.seed,
            scene=scene.reset_count,
            parts=self._list_parts(),
            socket_depth=scene.socket_depth or None,
            policy=self._policy_library.selected_name,
            model=self._segmenter.get_model_status(),
            annotation=self._annotations.open_annotation_id,
            trial=_build_progress(self._state_machine.trial_id, snapshot.progress),
            last_trial=self._trial_records.last_trial,
            continues=continuation.get_continued_trial_id(self._cell.get_ee_position()),
            object=tracking.get("object"),
            socket=tracking.get("socket"),
            fingers=[
                Finger(name=name, strength=f.strength, contact=f.in_contact, drift=f.has_drift)
                for name, f in zip(FINGER_NAMES, snapshot.fingers, strict=False)
            ],
            ages=Ages(camera=ages.get("camera"), tactile=ages.get("tactile"), arm=ages.get("arm")),
            rates=self._rate_meter.measure_rates(),
            drive=Drive(
                wanted=snapshot.motion.desired_twist.tolist(),
                sent=snapshot.motion.sent_twist.tolist(),
                force=snapshot.motion.force.tolist(),
            ),
            hand_closed=self._scene_state.grasp.is_closed,
            start_taught=self._start_poses.get_start_pose() is not None,
            control=self._ownership.get_status(),
            campaign=self._campaigns.current_campaign,
        )

    def _build_hardware_status(self) -> Hardware | None:
        capabilities = self._cell.capabilities
        if not capabilities.hardware_devices:
            return None
        is_enabled = self._state_machine.is_motion_enabled
        return Hardware(
            real=[kind for kind in DEVICE_KINDS if kind in capabilities.hardware_devices],
            enabled=is_enabled if capabilities.requires_motion_enable else None,
            most_speed=self._setup_progress.max_speed,
            unattended_allowed=capabilities.allows_unattended,
        )

    def _list_parts(self) -> list[PartInfo]:
        return _BUILT_IN_PARTS + [
            PartInfo(
                name=part.name,
                trained=False,
                own=True,
                clearance=part.clearance_mm * MM,
                digest=part.digest,
            )
            for part in self._part_repository.parts_by_id.values()
        ]


def _build_progress(trial_id: int | None, progress: TrialProgress | None) -> Progress | None:
    if trial_id is None or progress is None:
        return None
    estimate = None
    if source := progress.estimate:
        estimate = Estimate(
            depth=source.depth,
            sideways=source.horizontal_error,
            turn=source.rotation_error,
            seated=source.seated_probability,
        )
    return Progress(
        id=trial_id,
        elapsed=progress.elapsed,
        time_limit=progress.time_limit,
        estimate=estimate,
        force=progress.force,
        holding=progress.is_paused,
    )
