"""Routes for the cell's status, Stop, control ownership, the selected policy and the simulator."""

from fastapi import APIRouter, WebSocket

from server.api.auth import VIEW_ONLY_SCOPE_KEY
from server.api.dependencies import (
    ACQUIRE_CONTROL,
    AFTER_MOTION_CLEANUP,
    REQUIRE_CONTROL,
    AuthorizerDep,
    CampaignsDep,
    CellDep,
    DisturbancesDep,
    LifecycleDep,
    OwnershipDep,
    PolicyLibraryDep,
    PolicySelectionDep,
    StateMachineDep,
    StatusDep,
    StreamHubDep,
    SupervisorDep,
    ViewerId,
    ViewLinkDep,
)
from server.messages.cell import (
    Control,
    ControlRequest,
    Disturbance,
    PolicyChoice,
    Reset,
    Status,
    Truth,
    ViewLink,
)
from server.messages.setup import Board

router = APIRouter()


@router.get("/status", dependencies=AFTER_MOTION_CLEANUP)
async def read_status(status_builder: StatusDep) -> Status:
    return status_builder.build_status()


@router.post("/stop", status_code=204)
async def stop_motion(supervisor: SupervisorDep) -> None:
    """Responds once the arm has been commanded to stop. Any authenticated client may call it.

    Pauses a campaign, and revokes every motion request whose first byte has already arrived.
    """
    await supervisor.stop_motion()


@router.post("/fault/clear", dependencies=ACQUIRE_CONTROL)
async def clear_fault(
    lifecycle: LifecycleDep, campaigns: CampaignsDep, status_builder: StatusDep
) -> Status:
    await lifecycle.clear_fault()
    await campaigns.synchronize_with_storage()
    return status_builder.build_status()


@router.post("/control")
async def change_control(
    ownership: OwnershipDep,
    state_machine: StateMachineDep,
    campaigns: CampaignsDep,
    request: ControlRequest,
    viewer_id: ViewerId = None,
) -> Control:
    match request.action:
        case "ask":
            is_cell_idle = not (state_machine.is_arm_active or campaigns.is_running)
            ownership.request_control(viewer_id, is_cell_idle)
        case "keep":
            ownership.dismiss_request(viewer_id)
        case "release":
            ownership.release_control(viewer_id)
    return ownership.get_status()


@router.get("/view-link")
async def read_view_link(view_link: ViewLinkDep) -> ViewLink:
    return view_link


@router.get("/policies")
def list_policies(policy_library: PolicyLibraryDep) -> list[str]:
    return list(policy_library.list_directories())


@router.put("/policy", dependencies=ACQUIRE_CONTROL)
async def select_policy(
    policy_selection: PolicySelectionDep, status_builder: StatusDep, choice: PolicyChoice
) -> Status:
    """Selects the policy of the following trials outside campaigns."""
    await policy_selection.select_policy(choice.name)
    return status_builder.build_status()


@router.post("/sim/reset", dependencies=ACQUIRE_CONTROL)
async def reset_scene(
    authorizer: AuthorizerDep,
    lifecycle: LifecycleDep,
    campaigns: CampaignsDep,
    status_builder: StatusDep,
    request: Reset | None = None,
) -> Status:
    """Responds once the new scene's frames are published. Clears the annotation and any fault."""
    await lifecycle.reset_scene(authorizer.authorize_until_stop(), request or Reset())
    await campaigns.synchronize_with_storage()
    return status_builder.build_status()


@router.post("/sim/disturb", status_code=204, dependencies=REQUIRE_CONTROL)
async def apply_disturbance(
    authorizer: AuthorizerDep, disturbances: DisturbancesDep, disturbance: Disturbance
) -> None:
    """Disturbs the simulated scene. A running trial is marked, and is counted separately."""
    await disturbances.apply_disturbance(authorizer.authorize_until_stop(), disturbance.kind)


@router.put("/sim/board", status_code=204, dependencies=ACQUIRE_CONTROL)
async def show_board(cell: CellDep, board: Board) -> None:
    """Attaches a calibration board to the simulated hand, until the next reset."""
    await cell.require_simulation().show_board(board.shown)


@router.get("/sim/truth", dependencies=AFTER_MOTION_CLEANUP)
async def read_ground_truth(cell: CellDep) -> Truth:
    return Truth(**await cell.require_simulation().get_ground_truth())


@router.websocket("/stream")
async def serve_stream(stream_hub: StreamHubDep, websocket: WebSocket) -> None:
    await stream_hub.serve_viewer(websocket, websocket.scope[VIEW_ONLY_SCOPE_KEY])
