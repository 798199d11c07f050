"""The steps of a campaign: load a part or move to a new start, run a trial, retract, repeat."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import numpy as np

from policy_runtime.control.commands import MoveCommand, NewStartCommand, RetractCommand
from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from server.campaigns.schedule import ScheduledTrial, build_scheduled_trials
from server.cell.authorization import MotionAuthorization
from server.cell.interface import Cell
from server.messages.campaigns import Campaign, CampaignPart
from server.messages.cell import Reset
from server.services.lifecycle import CellLifecycleService
from server.services.motion import MotionService
from server.services.operation_gate import OperationGate
from server.services.policy_selection import PolicySelectionService
from server.services.scene_state import Grasp, SceneState
from server.services.tracking import TrackingService
from server.services.trial import TrialParameters, TrialService
from server.storage.campaigns import CampaignRepository
from server.storage.parts import PartRepository
from sim_trainer.constants import MM

_READY_TIMEOUT_S = 3.0
"""For the sensors and the tracker to catch up with a new scene."""
_READY_POLL_PERIOD_S = 0.05


@dataclass(frozen=True)
class _Run:
    """One uninterrupted run of a campaign, from a resume to a pause or its end."""

    campaign: Campaign
    authorization: MotionAuthorization
    set_message: Callable[[str], None]


@dataclass(frozen=True)
class _CampaignGrasp:
    """A grasp that a campaign knows to hold its part."""

    grasp: Grasp
    campaign_id: int
    part: CampaignPart
    block_start_index: int | None
    rotation: np.ndarray
    """The hand's orientation when the grasp was made: shape (3, 3), in the base frame."""


class CampaignRunner:
    """Runs a campaign's remaining trials. It remembers the grasp across pauses."""

    def __init__(
        self,
        cell: Cell,
        gate: OperationGate,
        scene_state: SceneState,
        lifecycle: CellLifecycleService,
        tracking: TrackingService,
        motion: MotionService,
        trials: TrialService,
        policy_selection: PolicySelectionService,
        campaign_repository: CampaignRepository,
        part_repository: PartRepository,
    ) -> None:
        self._cell = cell
        self._gate = gate
        self._scene_state = scene_state
        self._lifecycle = lifecycle
        self._tracking = tracking
        self._motion = motion
        self._trials = trials
        self._policy_selection = policy_selection
        self._campaigns = campaign_repository
        self._parts = part_repository
        self._is_pause_requested = False
        self._campaign_grasp: _CampaignGrasp | None = None
        self._last_grasp_request: tuple[int, int] | None = None
        """The campaign id and trial index for which the operator was last asked for a grasp."""

    def request_pause(self) -> None:
        self._is_pause_requested = True

    def cancel_pause_request(self) -> None:
        self._is_pause_requested = False

    async def run_campaign(
        self,
        campaign: Campaign,
        authorization: MotionAuthorization,
        set_message: Callable[[str], None],
        on_trial_end: Callable[[], Awaitable[None]],
    ) -> None:
        """Run the remaining trials, and report each step through `set_message`.

        Raises:
            PegboardError: The campaign must pause. The message tells the operator what to do.
        """
        run, plan = _Run(campaign, authorization, set_message), campaign.plan
        seed, policy_digests = await asyncio.to_thread(
            self._campaigns.get_seed_and_policy_digests, campaign.id
        )
        for name, digest in policy_digests.items():
            if await self._policy_selection.load_policy(name, plan.blinded) != digest:
                raise PegboardError(f"The policy {name} has changed. Put it back, or cancel.")
        scheduled_trials = await asyncio.to_thread(build_scheduled_trials, campaign, seed)
        for trial in scheduled_trials[campaign.done :]:
            await self._prepare_trial(run, trial)
            socket_depth = self._get_socket_depth(trial.part)
            result = await self._run_trial(run, trial, socket_depth)
            await on_trial_end()
            _raise_if_aborted(result)
            self._begin_step(run, "Lifting the part out.")
            retraction = await self._run_move(run, RetractCommand(socket_depth))
            if result.reason_code is ReasonCode.DROPPED or retraction.outcome == "failure":
                self._campaign_grasp = None
                if plan.by_hand and retraction.outcome == "failure":
                    raise PegboardError(retraction.reason)

    async def _run_trial(
        self, run: _Run, trial: ScheduledTrial, socket_depth: float
    ) -> MotionResult:
        campaign, plan = run.campaign, run.campaign.plan
        message = f"Trial {trial.index + 1} of {plan.total}: inserting {trial.part.name}."
        self._begin_step(run, message)
        parameters = TrialParameters(
            policy_name=trial.policy,
            speed=plan.speed,
            is_unattended=campaign.unattended,
            is_blinded=plan.blinded,
            campaign_id=campaign.id,
            part_name=trial.part.name,
            socket_depth=socket_depth,
            spread=plan.spread,
        )
        _, task = await self._trials.start_trial(run.authorization, parameters)
        return await task

    async def _prepare_trial(self, run: _Run, trial: ScheduledTrial) -> None:
        """Return once the part is grasped and tracked, at the start pose of `trial`."""
        if not (campaign_grasp := self._find_reusable_grasp(run.campaign, trial)):
            campaign_grasp = await self._take_new_grasp(run, trial)
            if not run.campaign.plan.by_hand and trial.block_start_index in (None, trial.index):
                # The scene reset has already drawn this trial's start pose.
                return await self._wait_until_ready(run)
        await self._wait_until_ready(run)
        self._begin_step(run, "Moving to a new start.")
        depth = max(self._get_socket_depth(trial.part), self._scene_state.get_retraction_depth())
        command = NewStartCommand(
            depth, trial.start_offset.tolist(), trial.start_height_fraction, campaign_grasp.rotation
        )
        result = await self._run_move(run, command)
        if result.outcome == "failure":
            raise PegboardError(result.reason)
        await self._wait_until_ready(run)

    def _find_reusable_grasp(
        self, campaign: Campaign, trial: ScheduledTrial
    ) -> _CampaignGrasp | None:
        known = self._campaign_grasp
        is_reusable = (
            known
            and known.grasp is self._scene_state.grasp
            and (known.campaign_id, known.part) == (campaign.id, trial.part)
            and known.block_start_index == trial.block_start_index != trial.index
            and known.grasp.trial_count < campaign.plan.grasp_every
            and "grasp" not in self._gate.get_blockers()
        )
        return known if is_reusable else None

    async def _take_new_grasp(self, run: _Run, trial: ScheduledTrial) -> _CampaignGrasp:
        campaign = run.campaign
        self._begin_step(run, f"Taking a fresh grasp of {trial.part.name}.")
        if campaign.plan.by_hand:
            self._require_operator_grasp(campaign.id, trial)
        else:
            await self._load_simulated_part(run, trial)
        rotation = self._cell.get_ee_pose()[:3, :3]
        self._campaign_grasp = _CampaignGrasp(
            self._scene_state.grasp, campaign.id, trial.part, trial.block_start_index, rotation
        )
        return self._campaign_grasp

    async def _load_simulated_part(self, run: _Run, trial: ScheduledTrial) -> None:
        part_name = trial.part.name
        part_digests = await asyncio.to_thread(self._campaigns.get_part_digests, run.campaign.id)
        if self._parts.get_digest(part_name) != part_digests.get(part_name):
            raise PegboardError(
                f"The part {part_name} has been deleted or replaced since this campaign was "
                "created. Add the original part again, or end the campaign."
            )
        reset = Reset(part=part_name, seed=trial.scene_seed)
        await self._lifecycle.reset_scene(run.authorization, reset, run.campaign.plan.spread)
        await self._tracking.detect_parts()

    def _require_operator_grasp(self, campaign_id: int, trial: ScheduledTrial) -> None:
        """Pause, unless the operator was already asked and the hand now has an unused grasp."""
        was_requested = self._last_grasp_request == (campaign_id, trial.index)
        self._last_grasp_request = campaign_id, trial.index
        grasp = self._scene_state.grasp
        if not was_requested or grasp.trial_count or not grasp.is_closed:
            raise PegboardError(
                f"Give the hand a fresh grasp of {trial.part.name}, set out its socket "
                f"({self._get_socket_depth(trial.part) / MM:g} mm deep), check both masks, then "
                "resume."
            )

    async def _wait_until_ready(self, run: _Run) -> None:
        """Wait until no blocker remains, except `seated`: each move begins with a retraction."""
        deadline = time.monotonic() + _READY_TIMEOUT_S
        while messages := [m for code, m in self._gate.get_blockers().items() if code != "seated"]:
            if time.monotonic() > deadline:
                raise PegboardError(messages[0])
            self._raise_if_interrupted(run)
            await asyncio.sleep(_READY_POLL_PERIOD_S)

    async def _run_move(self, run: _Run, command: MoveCommand) -> MotionResult:
        result = await self._motion.run_move(run.authorization, command, run.campaign.plan.speed)
        _raise_if_aborted(result)
        return result

    def _get_socket_depth(self, part: CampaignPart) -> float:
        return part.socket_depth or self._scene_state.scene.socket_depth

    def _begin_step(self, run: _Run, message: str) -> None:
        self._raise_if_interrupted(run)
        run.set_message(message)

    def _raise_if_interrupted(self, run: _Run) -> None:
        run.authorization.raise_if_revoked()
        # Loading the next part would clear a fault that no operator has seen.
        if message := self._gate.get_blockers().get("fault"):
            raise PegboardError(message)
        if self._is_pause_requested:
            raise PegboardError("It was paused.")


def _raise_if_aborted(result: MotionResult) -> None:
    """After a stop or a fault, nothing may move until an operator resumes the campaign."""
    if result.outcome in ("stopped", "fault"):
        raise PegboardError(result.reason)
