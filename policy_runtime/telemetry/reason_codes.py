"""Machine-readable causes for the end of a motion."""

from enum import StrEnum


class ReasonCode(StrEnum):
    """Why a motion ended. The values are stored with trials, so they must not change."""

    # Outcome "success".
    SEATED = "seated"
    MOVE_COMPLETED = "move_completed"

    # Outcome "failure".
    DROPPED = "dropped"
    TIMEOUT = "timeout"
    MOVE_FAILED = "move_failed"
    """A scripted move was obstructed, or one of its checks failed."""

    # Outcome "stopped".
    STOP_REQUESTED = "stop_requested"
    VIEWER_LOST = "viewer_lost"
    """The browser page that supervised the motion disconnected."""
    JOG_ENDED = "jog_ended"
    """A jog was released, refused or not renewed in time."""
    SERVER_SHUTDOWN = "server_shutdown"
    SCENE_RESET = "scene_reset"

    # Outcome "fault".
    FORCE_FAULT = "force_fault"
    FOLLOWING_ERROR = "following_error"
    """The arm's measured motion deviated from its commanded motion."""
    TRACKING_LOST = "tracking_lost"
    INVALID_POLICY_OUTPUT = "invalid_policy_output"
    RECORDING_FAILED = "recording_failed"
    CONTROL_RATE = "control_rate"
    """Late commands or readings took up too much of the trial."""
    DEADMAN_TIMEOUT = "deadman_timeout"
    """The arm link received no command, or no permit renewal, in time."""
    SENSOR_TIMEOUT = "sensor_timeout"
    CLOCK_JUMP = "clock_jump"
    DEVICE_FAULT = "device_fault"
    """The arm link's driver reported an error."""
    PROCESS_FAULT = "process_fault"
    """The server found that a worker process had exited, hung or latched a device fault."""
    START_REFUSED = "start_refused"
    SERVER_ENDED = "server_ended"
    """The server exited without stopping the motion."""


TIMING_FAULT_CODES = (
    ReasonCode.CONTROL_RATE,
    ReasonCode.DEADMAN_TIMEOUT,
    ReasonCode.SENSOR_TIMEOUT,
)
"""Faults that a slow computer can cause and a policy cannot. Success rates exclude them."""
SERVER_ENDED_REASON = "The server ended during this trial."
"""The display text for `ReasonCode.SERVER_ENDED`."""
