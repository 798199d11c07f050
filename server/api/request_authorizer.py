"""Decides whether a request may change the cell, and authorizes its motion."""

from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.reason_codes import ReasonCode
from server.campaigns.service import CampaignService
from server.cell.authorization import AuthorizationRegistry, MotionAuthorization
from server.cell.interface import CellCapabilities
from server.messages.trials import Attendance
from server.services.control_ownership import ControlOwnershipService
from server.streaming.hub import StreamHub

_NO_VIEWER_MESSAGE = (
    "No page is watching, so nobody could press Stop. Open the page, or pass "
    '{"unattended": true} to move the arm without one.'
)
_UNATTENDED_FORBIDDEN_MESSAGE = (
    "This cell does not move unattended. Open the page, or set allow_unattended in the cell file."
)


class RequestAuthorizer:
    """No method awaits, so a route holds its authorization before a Stop can intervene.

    `viewer_id` is the request's `Pegboard-Viewer` header, which a script does not send.
    """

    def __init__(
        self,
        capabilities: CellCapabilities,
        authorizations: AuthorizationRegistry,
        ownership: ControlOwnershipService,
        campaigns: CampaignService,
        stream_hub: StreamHub,
    ) -> None:
        self._capabilities = capabilities
        self._authorizations = authorizations
        self._ownership = ownership
        self._campaigns = campaigns
        self._stream_hub = stream_hub

    def acquire_control(self, viewer_id: str | None) -> None:
        """Take control of the cell. Raise if another viewer or a campaign has it."""
        self._ownership.require_control(viewer_id)
        self._campaigns.require_not_running()
        self._ownership.acquire_control(viewer_id)

    def authorize_motion(
        self, attendance: Attendance | None, viewer_id: str | None
    ) -> MotionAuthorization:
        """Take control, and authorize an arm motion for as long as `attendance` holds."""
        attendance = attendance or Attendance()
        if attendance.unattended and not self._capabilities.allows_unattended:
            raise PegboardError(_UNATTENDED_FORBIDDEN_MESSAGE)
        self.acquire_control(viewer_id)
        authorization = self._create_authorization(
            attendance.unattended, attendance.viewer or viewer_id, _NO_VIEWER_MESSAGE
        )
        authorization.raise_if_revoked()
        return authorization

    def authorize_manual_motion(self, viewer_id: str | None) -> MotionAuthorization:
        """Authorize a jog or a hand motion. It needs a page unless the cell may move unattended."""
        return self._create_authorization(
            self._capabilities.allows_unattended, viewer_id, _UNATTENDED_FORBIDDEN_MESSAGE
        )

    def authorize_until_stop(self) -> MotionAuthorization:
        """Authorize an operation that needs no viewer, but that Stop must still cancel."""
        return self._authorizations.create_authorization()

    def _create_authorization(
        self, is_unattended: bool, viewer_id: str | None, no_viewer_message: str
    ) -> MotionAuthorization:
        authorization = self._authorizations.create_authorization(
            lambda: is_unattended or self._stream_hub.is_viewer_present(viewer_id)
        )
        revocation = authorization.get_revocation()
        if revocation and revocation.reason_code is ReasonCode.VIEWER_LOST:
            raise PegboardError(no_viewer_message)
        return authorization
