"""Creating and querying stored trials without a server, and reference statistics for them."""

import math

from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from server.messages.trials import HistoryQuery

DEFAULT_TRIAL_FIELDS = {
    "part": "cylinder",
    "seed": 1,
    "simulated": True,
    "unattended": True,
    "policy": "a",
    "policy_digest": "0123456789",
}
_DEFAULT_REASON_CODES = {
    "success": ReasonCode.SEATED,
    "failure": ReasonCode.TIMEOUT,
    "stopped": ReasonCode.STOP_REQUESTED,
    "fault": ReasonCode.FORCE_FAULT,
}


def add_finished_trials(
    data_directory, outcome="success", count=1, reason_code=None, duration_s=4.0, **fields
):
    """Store `count` identical trials, whose `reason` is empty, and return the last one."""
    result = MotionResult(outcome, reason_code or _DEFAULT_REASON_CODES[outcome], "", duration_s)
    for _ in range(count):
        trial = data_directory.trials.add_trial(**DEFAULT_TRIAL_FIELDS | fields)
        trial = data_directory.trials.finish_trial(trial.id, result)
    return trial


def list_trial_ids(data_directory, **query):
    return [trial.id for trial in data_directory.trials.list_trials(HistoryQuery(**query)).trials]


def compute_reference_wilson_interval(success_count, trial_count, z=1.959964):
    """Compute the Wilson score interval from its formula, independently of the product's code."""
    denominator = trial_count + z * z
    centre = (success_count + z * z / 2) / denominator
    variance = success_count * (1 - success_count / trial_count)
    half_width = z * math.sqrt(variance + z * z / 4) / denominator
    return centre - half_width, centre + half_width
