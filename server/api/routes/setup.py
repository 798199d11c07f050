"""Routes that set up a cell. Each responds, once its step has ended, with all steps' state."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Path, Response

from policy_runtime.calibration.board import render_board_pdf
from policy_runtime.devices import FingerName
from server.api.dependencies import (
    ACQUIRE_CONTROL,
    AuthorizerDep,
    CommissioningDep,
    HandEyeDep,
    SetupChecksDep,
    SetupReportDep,
    ViewerId,
)
from server.messages.setup import Commission, Push, Setup, Square
from server.messages.trials import Attendance

router = APIRouter(prefix="/setup")


@router.get("")
async def read_setup(setup_report: SetupReportDep) -> Setup:
    return setup_report.build_report()


@router.post("/force/{way}", dependencies=ACQUIRE_CONTROL)
async def measure_push(
    checks: SetupChecksDep,
    setup_report: SetupReportDep,
    direction: Annotated[Push, Path(alias="way")],
) -> Setup:
    """Waits up to 10 s for a push on the hand along +z, −x or +y. The third saves the result."""
    await checks.measure_push(direction)
    return setup_report.build_report()


@router.post("/drift", dependencies=ACQUIRE_CONTROL)
async def measure_drift(checks: SetupChecksDep, setup_report: SetupReportDep) -> Setup:
    await checks.measure_drift()
    return setup_report.build_report()


@router.post("/fingers/{finger}", dependencies=ACQUIRE_CONTROL)
async def identify_finger_sensor(
    checks: SetupChecksDep, setup_report: SetupReportDep, finger: FingerName
) -> Setup:
    """Waits up to 10 s for a press on that fingertip. The third saves the result."""
    await checks.identify_finger_sensor(finger)
    return setup_report.build_report()


@router.post("/roll", dependencies=ACQUIRE_CONTROL)
async def measure_sensor_rolls(checks: SetupChecksDep, setup_report: SetupReportDep) -> Setup:
    await checks.measure_sensor_rolls()
    return setup_report.build_report()


@router.post("/hand", dependencies=ACQUIRE_CONTROL)
async def measure_hand_mounting(checks: SetupChecksDep, setup_report: SetupReportDep) -> Setup:
    """Measures the hand's yaw on the flange, and the point cloud that detects a bumped camera."""
    await checks.measure_hand_mounting()
    return setup_report.build_report()


@router.post("/camera-check", dependencies=ACQUIRE_CONTROL)
async def check_camera_pose(checks: SetupChecksDep, setup_report: SetupReportDep) -> Setup:
    await checks.check_camera_pose()
    return setup_report.build_report()


@router.post("/commission/{step}")
async def run_commissioning_step(
    authorizer: AuthorizerDep,
    commissioning: CommissioningDep,
    setup_report: SetupReportDep,
    step: Commission,
    attendance: Attendance | None = None,
    viewer_id: ViewerId = None,
) -> Setup:
    """Runs one commissioning step. `axes` and `approach` move the arm."""
    await commissioning.run_step(authorizer.authorize_motion(attendance, viewer_id), step)
    return setup_report.build_report()


@router.get("/board.pdf", response_class=Response)
async def read_board_pdf() -> Response:
    return Response(await asyncio.to_thread(render_board_pdf), media_type="application/pdf")


@router.put("/square", dependencies=ACQUIRE_CONTROL)
async def set_square_size(
    hand_eye: HandEyeDep, setup_report: SetupReportDep, size: Square
) -> Setup:
    await hand_eye.set_square_size(size.square)
    return setup_report.build_report()


@router.post("/views", dependencies=ACQUIRE_CONTROL)
async def capture_view(hand_eye: HandEyeDep, setup_report: SetupReportDep) -> Setup:
    await hand_eye.capture_sample()
    return setup_report.build_report()


@router.post("/tour")
async def capture_view_sequence(
    authorizer: AuthorizerDep,
    hand_eye: HandEyeDep,
    setup_report: SetupReportDep,
    attendance: Attendance | None = None,
    viewer_id: ViewerId = None,
) -> Setup:
    """Moves the arm by up to 50 mm and 20° around its current pose, and captures twelve views."""
    await hand_eye.capture_sample_sequence(authorizer.authorize_motion(attendance, viewer_id))
    return setup_report.build_report()


@router.delete("/views", dependencies=ACQUIRE_CONTROL)
async def remove_all_views(hand_eye: HandEyeDep, setup_report: SetupReportDep) -> Setup:
    await hand_eye.remove_all_samples()
    return setup_report.build_report()


@router.delete("/views/{number}", dependencies=ACQUIRE_CONTROL)
async def remove_view(
    hand_eye: HandEyeDep, setup_report: SetupReportDep, number: Annotated[int, Path(ge=1)]
) -> Setup:
    await hand_eye.remove_sample(number)
    return setup_report.build_report()


@router.post("/camera", dependencies=ACQUIRE_CONTROL)
async def save_camera_pose(hand_eye: HandEyeDep, setup_report: SetupReportDep) -> Setup:
    """Saves the camera pose that was solved from the views."""
    await hand_eye.save_solution()
    return setup_report.build_report()
