"""Which set-up steps a cell has passed, and the limits that apply until it has passed them all."""

import asyncio
from dataclasses import dataclass
from typing import Any

from policy_runtime.drivers.registry import DEVICE_KINDS, DeviceKind
from policy_runtime.errors import PegboardError
from server.cell.interface import Cell
from server.messages.setup import SetupStep, StepName
from server.storage.settings import SettingsRepository, SetupPass

COMMISSIONING_SPEED = 0.25
"""The fraction of the guard's speed limits that is allowed until set-up is complete."""


@dataclass(frozen=True)
class _StepRule:
    """When a step is needed, and when it counts as done."""

    title: str
    devices: set[DeviceKind]
    """The step is needed if all of these are hardware."""
    calibration_key: str | None = None
    """The cell file's `[calibration]` key that must have a value, measured or entered."""
    fingerprint_keys: tuple[str, ...] = ()
    """If any are given, a stored pass is required. It expires when one of these keys changes."""


_ARM_KEYS = ("arm", "tool", "calibration.force_axes", "calibration.force_sign")
_ALL_KEYS = (*DEVICE_KINDS, "tool", "workspace", "limits", "calibration")
_STEP_RULES: dict[StepName, _StepRule] = {
    "force": _StepRule("the force reading's direction", {"arm"}, "force_sign"),
    "drift": _StepRule("the force reading's drift", {"arm"}, fingerprint_keys=_ARM_KEYS),
    "axes": _StepRule("the small moves", {"arm"}, fingerprint_keys=_ARM_KEYS),
    "camera": _StepRule("the camera's calibration", {"camera"}, "camera_position_mm"),
    "hand": _StepRule(
        "the hand's mounting",
        {"arm", "hand", "camera"},
        "hand_yaw_degrees",
        ("tool.offset_mm", "calibration.hand_yaw_degrees"),
    ),
    "fingers": _StepRule("which sensor is on which finger", {"tactile"}, "finger_sensors"),
    "roll": _StepRule("the sensors' roll", {"tactile"}, "finger_roll_degrees"),
    "rehearsal": _StepRule("the policy without motion", {"arm"}, fingerprint_keys=_ALL_KEYS),
    "approach": _StepRule("the slow approach", {"arm"}, fingerprint_keys=_ALL_KEYS),
}
_SPEED_LIMITING_STEPS = ("rehearsal", "approach")
"""While only these are pending, trials may run at `COMMISSIONING_SPEED`."""


class SetupProgress:
    """Tracks the set-up steps, from the cell file's calibration and the stored passes."""

    def __init__(self, cell: Cell, settings: SettingsRepository) -> None:
        self._cell = cell
        self._settings = settings
        self._passes = settings.load_setup_passes()
        self._notes: dict[StepName, str] = {}
        self._pending_steps: list[StepName] = []
        self._update_pending_steps()

    @property
    def max_speed(self) -> float:
        """The highest allowed fraction of the guard's speed limits."""
        return COMMISSIONING_SPEED if self._pending_steps else 1.0

    def list_steps(self) -> list[SetupStep]:
        return [
            SetupStep(
                name=step,
                needed=self.is_needed(step),
                done=self.is_needed(step) and not self.is_pending(step),
                note=self._get_note(step),
            )
            for step in _STEP_RULES
        ]

    def is_needed(self, step: StepName) -> bool:
        """Return whether the devices that `step` concerns are all hardware."""
        return _STEP_RULES[step].devices <= self._cell.capabilities.hardware_devices

    def is_pending(self, step: StepName) -> bool:
        return step in self._pending_steps

    def get_blocker(self) -> str | None:
        """Return a message about the first pending step that blocks trials, or None."""
        steps = (step for step in self._pending_steps if step not in _SPEED_LIMITING_STEPS)
        return next(map(_format_pending_message, steps), None)

    def require_steps(self, *steps: StepName) -> None:
        for step in steps:
            if self.is_pending(step):
                raise PegboardError(_format_pending_message(step))

    def get_pass(self, step: StepName) -> SetupPass | None:
        """Return the stored pass of `step`, unless the cell has changed since."""
        stored_pass, fingerprint = self._passes.get(step), self._compute_fingerprint(step)
        is_valid = stored_pass and fingerprint and stored_pass.fingerprint == fingerprint
        return stored_pass if is_valid else None

    def set_note(self, step: StepName, note: str) -> None:
        """Set the text that the page shows for `step`, until the server restarts."""
        self._notes[step] = note

    def discard_simulated_camera_results(self) -> None:
        """Call after a reset, which remounts a simulated camera and discards its calibration."""
        for step in ("camera", "hand"):
            if step in self._notes:
                self.set_note(step, "Reset moved the simulated camera, and discarded this result.")

    async def record_result(
        self,
        step: StepName,
        has_passed: bool,
        note: str,
        lag_s: float | None = None,
        finger_positions: list[list[float]] | None = None,
    ) -> None:
        """Store a pass of a needed step with its measurements, or remove it after a failure."""
        self.set_note(step, note)
        if not self.is_needed(step):
            return
        new_pass = None
        if has_passed and (fingerprint := self._compute_fingerprint(step)):
            new_pass = SetupPass(fingerprint, note, lag_s, finger_positions)
        await asyncio.to_thread(self._settings.save_setup_passes, self._merge_pass(step, new_pass))
        self._passes = self._merge_pass(step, new_pass)
        self._update_pending_steps()

    async def save_calibration(self, **changes: Any) -> None:
        """Write `changes` to the cell file's `[calibration]`, then apply them to the devices."""
        await self._cell.save_calibration(**changes)
        self._update_pending_steps()
        await self._cell.apply_calibration()

    def _merge_pass(self, step: StepName, new_pass: SetupPass | None) -> dict[StepName, SetupPass]:
        passes = {name: stored for name, stored in self._passes.items() if name != step}
        return passes | {step: new_pass} if new_pass else passes

    def _get_note(self, step: StepName) -> str:
        stored_pass = self.get_pass(step)
        return self._notes.get(step) or (stored_pass.note if stored_pass else "")

    def _update_pending_steps(self) -> None:
        pending_steps = [s for s in _STEP_RULES if self.is_needed(s) and not self._is_done(s)]
        for step in pending_steps:
            if not self.is_pending(step) and step in self._passes:
                self.set_note(step, "The cell has changed since this passed.")
        self._pending_steps = pending_steps

    def _is_done(self, step: StepName) -> bool:
        rule = _STEP_RULES[step]
        if rule.calibration_key and getattr(self._cell.calibration, rule.calibration_key) is None:
            return False
        return not rule.fingerprint_keys or self.get_pass(step) is not None

    def _compute_fingerprint(self, step: StepName) -> str | None:
        return self._cell.compute_fingerprint(*_STEP_RULES[step].fingerprint_keys)


def _format_pending_message(step: StepName) -> str:
    return f"The cell is not set up yet. On the Set-up page, check {_STEP_RULES[step].title}."
