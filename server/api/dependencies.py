"""What routes declare as parameters: single services, common inputs and control checks."""

from typing import Annotated, Any

from fastapi import Depends, Header, Path
from starlette.requests import HTTPConnection

from server.api.request_authorizer import RequestAuthorizer
from server.api.setup_report import SetupReportBuilder
from server.api.status import StatusBuilder
from server.campaigns.history import HistoryEditor
from server.campaigns.service import CampaignService
from server.cell.interface import Cell
from server.cell.motion_supervisor import MotionSupervisor
from server.cell.state_machine import CellStateMachine
from server.jobs.service import JobService
from server.messages.base import MAX_ID
from server.messages.cell import ViewLink
from server.services.annotation import AnnotationService
from server.services.commissioning import CommissioningService
from server.services.control_ownership import ControlOwnershipService
from server.services.grasp import GraspService
from server.services.hand_eye_calibration import HandEyeCalibrationService
from server.services.jog import JogService
from server.services.lifecycle import CellLifecycleService
from server.services.motion import MotionEnableService, MotionService, StartPoseService
from server.services.parts import PartService
from server.services.policy_library import PolicyLibraryService
from server.services.policy_selection import PolicySelectionService
from server.services.scene import DisturbanceService
from server.services.setup_checks import SetupCheckService
from server.services.tracking import TrackingService
from server.services.trial import TrialService
from server.storage.policies import PolicyLibrary
from server.storage.trials import TrialRepository
from server.streaming.hub import StreamHub
from server.workers.proxies import RerunProxy, ResultsProxy


def inject_service(service_type: type) -> Any:
    """Return a dependency on the instance that `create_api` was given for `service_type`."""

    # A coroutine runs on the event loop without suspending; a function would need a thread.
    async def get_service(connection: HTTPConnection) -> Any:
        return connection.app.state.services[service_type]

    return Depends(get_service)


AnnotationsDep = Annotated[AnnotationService, inject_service(AnnotationService)]
AuthorizerDep = Annotated[RequestAuthorizer, inject_service(RequestAuthorizer)]
CampaignsDep = Annotated[CampaignService, inject_service(CampaignService)]
CellDep = Annotated[Cell, inject_service(Cell)]
CommissioningDep = Annotated[CommissioningService, inject_service(CommissioningService)]
DisturbancesDep = Annotated[DisturbanceService, inject_service(DisturbanceService)]
GraspDep = Annotated[GraspService, inject_service(GraspService)]
HandEyeDep = Annotated[HandEyeCalibrationService, inject_service(HandEyeCalibrationService)]
HistoryEditorDep = Annotated[HistoryEditor, inject_service(HistoryEditor)]
JobsDep = Annotated[JobService, inject_service(JobService)]
JogDep = Annotated[JogService, inject_service(JogService)]
LibraryServiceDep = Annotated[PolicyLibraryService, inject_service(PolicyLibraryService)]
LifecycleDep = Annotated[CellLifecycleService, inject_service(CellLifecycleService)]
MotionDep = Annotated[MotionService, inject_service(MotionService)]
MotionEnableDep = Annotated[MotionEnableService, inject_service(MotionEnableService)]
OwnershipDep = Annotated[ControlOwnershipService, inject_service(ControlOwnershipService)]
PartsDep = Annotated[PartService, inject_service(PartService)]
PolicyLibraryDep = Annotated[PolicyLibrary, inject_service(PolicyLibrary)]
PolicySelectionDep = Annotated[PolicySelectionService, inject_service(PolicySelectionService)]
RerunWorkerDep = Annotated[RerunProxy, inject_service(RerunProxy)]
ResultsWorkerDep = Annotated[ResultsProxy, inject_service(ResultsProxy)]
SetupChecksDep = Annotated[SetupCheckService, inject_service(SetupCheckService)]
SetupReportDep = Annotated[SetupReportBuilder, inject_service(SetupReportBuilder)]
StartPosesDep = Annotated[StartPoseService, inject_service(StartPoseService)]
StateMachineDep = Annotated[CellStateMachine, inject_service(CellStateMachine)]
StatusDep = Annotated[StatusBuilder, inject_service(StatusBuilder)]
StreamHubDep = Annotated[StreamHub, inject_service(StreamHub)]
SupervisorDep = Annotated[MotionSupervisor, inject_service(MotionSupervisor)]
TrackingDep = Annotated[TrackingService, inject_service(TrackingService)]
TrialRepositoryDep = Annotated[TrialRepository, inject_service(TrialRepository)]
TrialsDep = Annotated[TrialService, inject_service(TrialService)]
ViewLinkDep = Annotated[ViewLink, inject_service(ViewLink)]

PathId = Annotated[int, Path(alias="id", ge=0, le=MAX_ID)]
ViewerId = Annotated[
    str | None,
    Header(alias="Pegboard-Viewer", description="From the socket's hello. A script sends none."),
]


async def wait_for_motion_cleanup(supervisor: SupervisorDep) -> None:
    """Make a request that follows Stop find the stopped trial stored."""
    await supervisor.wait_for_motion_cleanup()


async def require_control(ownership: OwnershipDep, viewer_id: ViewerId = None) -> None:
    """Refuse the request while another viewer has control."""
    ownership.require_control(viewer_id)


async def acquire_control(authorizer: AuthorizerDep, viewer_id: ViewerId = None) -> None:
    """Take control. Refuse the request while another viewer has it, or a campaign runs."""
    authorizer.acquire_control(viewer_id)


# For the `dependencies` of a route. Stop and the routes that start arm motion use none of these,
# because the wait would delay Stop or the authorization.
AFTER_MOTION_CLEANUP = [Depends(wait_for_motion_cleanup)]
REQUIRE_CONTROL = [*AFTER_MOTION_CLEANUP, Depends(require_control)]
ACQUIRE_CONTROL = [*AFTER_MOTION_CLEANUP, Depends(acquire_control)]
