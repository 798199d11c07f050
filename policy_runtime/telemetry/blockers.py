"""Blockers: the conditions that prevent a trial from starting, and their shared messages."""

from typing import Literal

BlockerCode = Literal[
    "starting",
    "fault",
    "running",
    "stale",
    "setup",
    "disabled",
    "camera",
    "seated",
    "grasp",
    "masks",
    "lost",
    "disk",
]
"""In descending order of priority."""
ALREADY_RUNNING_MESSAGE = "A trial is already running. Wait for it to end, or press Stop."
ALREADY_MOVING_MESSAGE = "The arm is moving. Wait for it to finish, or press Stop."
NO_CAMERA_FRAME_MESSAGE = "The camera has sent no frame yet. Wait a moment."
NO_ARM_STATE_MESSAGE = "The arm has not reported yet. Wait a moment."


def format_fault_blocker(fault_message: str) -> str:
    """Return the message of the `fault` blocker: the fault, followed by its remedy."""
    return f"{fault_message} Check the cell, then clear the fault."
