"""Conversion of a recording's topics to the API's replay messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from policy_runtime.errors import PegboardError
from policy_runtime.policy.runner import PolicyOutput
from policy_runtime.recording.reader import RecordingReader
from policy_runtime.recording.repair import CORRUPTION_ERRORS
from policy_runtime.recording.schema import encode_policy_output
from policy_runtime.telemetry.snapshot import InsertionEstimate
from server.messages.cell import Estimate
from server.messages.replay import Event, Step, Tick, Timeline


def build_timeline(recording: RecordingReader) -> Timeline:
    return Timeline(
        frames=recording.frame_times,
        ticks=[
            Tick(
                time=time_s,
                wanted=command.desired_twist.tolist(),
                sent=command.sent_twist.tolist(),
                force=command.force.tolist(),
            )
            for time_s, command in recording.read_commands()
        ],
        steps=[build_step(time_s, output) for time_s, output in recording.read_policy_outputs()],
        events=[
            Event(time=time_s, kind=event.kind, detail=event.detail)
            for time_s, event in recording.read_events()
        ],
        truncated=recording.is_truncated,
    )


def build_step(time_s: float, output: PolicyOutput) -> Step:
    """Describe a policy step, `time_s` after the trial's start. `output` has a batch size of 1."""
    estimate = InsertionEstimate.from_policy_output(encode_policy_output(output))
    return Step(
        time=time_s,
        twist=output.twist[0].tolist(),
        estimate=Estimate(
            depth=estimate.depth,
            sideways=estimate.horizontal_error,
            turn=estimate.rotation_error,
            seated=estimate.seated_probability,
        ),
    )


@contextmanager
def convert_recording_errors(path: Path) -> Iterator[None]:
    """Raise a `PegboardError` that names the recording if it is corrupted or unreadable."""
    try:
        yield
    except (*CORRUPTION_ERRORS, KeyError) as error:
        raise PegboardError(f"The recording {path.name} is damaged ({error!r}).") from None
    except OSError as error:
        raise PegboardError(f"Cannot use the recording {path.name}: {error.strerror}.") from None
