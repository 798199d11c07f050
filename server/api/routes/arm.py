"""Routes that move the arm and the hand outside trials."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path

from server.api.dependencies import (
    ACQUIRE_CONTROL,
    AFTER_MOTION_CLEANUP,
    AuthorizerDep,
    GraspDep,
    JogDep,
    MotionDep,
    MotionEnableDep,
    StartPosesDep,
    StatusDep,
    ViewerId,
)
from server.messages.cell import Grip, Jog, Moved, Status
from server.messages.setup import Enable, Load
from server.messages.trials import Attendance

router = APIRouter()
PressId = Annotated[
    str, Path(alias="press", max_length=64, description="A unique id for each press of a key.")
]


@router.put("/jogs/{press}", status_code=204)
async def hold_jog(
    authorizer: AuthorizerDep, jogs: JogDep, press_id: PressId, jog: Jog, viewer_id: ViewerId = None
) -> None:
    """Starts or renews a jog. After 200 ms without a renewal, or after Stop, the id is refused."""
    authorizer.acquire_control(viewer_id)
    authorize = partial(authorizer.authorize_manual_motion, viewer_id)
    await jogs.hold_press(press_id, jog.direction, authorize)


@router.delete("/jogs/{press}", status_code=204)
async def release_jog(jogs: JogDep, press_id: PressId) -> None:
    jogs.release_press(press_id)


@router.post("/arm/retract")
async def retract_part(
    authorizer: AuthorizerDep,
    motion: MotionDep,
    attendance: Attendance | None = None,
    viewer_id: ViewerId = None,
) -> Moved:
    """Lifts the part vertically until it is clear of the socket. Responds once the arm stops."""
    result = await motion.retract_part(authorizer.authorize_motion(attendance, viewer_id))
    return Moved(outcome=result.outcome, reason=result.reason)


@router.put("/arm/start-pose", dependencies=ACQUIRE_CONTROL)
async def teach_start_pose(start_poses: StartPosesDep, status_builder: StatusDep) -> Status:
    """Stores the arm's current pose as the start pose."""
    await start_poses.teach_start_pose()
    return status_builder.build_status()


@router.post("/arm/go-to-start")
async def go_to_start(
    authorizer: AuthorizerDep,
    motion: MotionDep,
    start_poses: StartPosesDep,
    attendance: Attendance | None = None,
    viewer_id: ViewerId = None,
) -> Moved:
    """Retracts, then moves to the taught start pose. Responds once the arm stops."""
    start_pose = start_poses.require_start_pose()
    result = await motion.go_to_pose(authorizer.authorize_motion(attendance, viewer_id), start_pose)
    return Moved(outcome=result.outcome, reason=result.reason)


@router.put("/hand", dependencies=ACQUIRE_CONTROL)
async def move_hand(
    authorizer: AuthorizerDep,
    grasp: GraspDep,
    status_builder: StatusDep,
    grip: Grip,
    viewer_id: ViewerId = None,
) -> Status:
    """Opens or closes the hand. Opening releases the part."""
    await grasp.move_hand(authorizer.authorize_manual_motion(viewer_id), grip.closed)
    return status_builder.build_status()


@router.post("/load", dependencies=ACQUIRE_CONTROL)
async def load_part(
    authorizer: AuthorizerDep,
    grasp: GraspDep,
    status_builder: StatusDep,
    load: Load,
    viewer_id: ViewerId = None,
) -> Status:
    """Closes the hand on the part that the operator holds, and requires contact on all fingers."""
    authorization = authorizer.authorize_manual_motion(viewer_id)
    await grasp.load_part(authorization, load.part, load.socket_depth)
    return status_builder.build_status()


@router.put("/enabled", dependencies=AFTER_MOTION_CLEANUP)
async def enable_motion(
    authorizer: AuthorizerDep,
    motion_enable: MotionEnableDep,
    status_builder: StatusDep,
    enable: Enable,
    viewer_id: ViewerId = None,
) -> Status:
    """A real arm and hand move only while enabled. Disabling also stops, and needs no control."""
    if enable.enabled:
        authorizer.acquire_control(viewer_id)
        motion_enable.enable_motion(authorizer.authorize_until_stop())
    else:
        await motion_enable.disable_motion()
    return status_builder.build_status()
