"""Many viewers can watch the cell, and one controls it. Control changes only on request."""

import time
from collections.abc import Callable

from policy_runtime.errors import PegboardError
from server.messages.cell import Control
from server.streaming.viewer import Viewer

REQUEST_TIMEOUT_S = 10.0
"""After this long without a reply, the requester may take control of an idle cell."""
OWNER_TIMEOUT_S = 5.0
"""An owner that sends no message for this long loses control."""


class ControlOwnershipService:
    """Tracks the viewer that has control and the one that has requested it.

    A `viewer_id` of None denotes a script, which may act while no viewer has control.
    """

    def __init__(self, find_viewer: Callable[[str | None], Viewer | None]) -> None:
        self._find_viewer = find_viewer
        self._owner_id: str | None = None
        self._requester_id: str | None = None
        self._request_time = 0.0

    def get_status(self) -> Control:
        owner, requester = self._get_owner(), self._find_viewer(self._requester_id)
        if not (owner and requester):
            return Control(holder=owner.number if owner else None)
        has_timed_out = time.monotonic() - self._request_time > REQUEST_TIMEOUT_S
        return Control(holder=owner.number, asker=requester.number, may_take=has_timed_out)

    def require_control(self, viewer_id: str | None) -> None:
        """Raise if another viewer has control."""
        owner = self._get_owner()
        if owner and owner.id != viewer_id:
            raise PegboardError(
                f"Page {owner.number} has control. Ask for it, or press Release on that page."
            )

    def acquire_control(self, viewer_id: str | None) -> None:
        """Take control if it is free. Raise if another viewer has it."""
        self.require_control(viewer_id)
        if not self._get_owner():
            viewer = self._find_viewer(viewer_id)
            self._set_owner(viewer_id if viewer and not viewer.is_view_only else None)

    def request_control(self, viewer_id: str | None, is_cell_idle: bool) -> None:
        """Take free control, or ask its owner. Repeating a request that timed out takes it."""
        viewer, owner = self._find_viewer(viewer_id), self._get_owner()
        if not viewer or viewer.is_view_only:
            raise PegboardError("Only a connected page can have control. Send its Pegboard-Viewer.")
        if owner in (None, viewer):
            self.acquire_control(viewer_id)
        elif viewer_id != self._requester_id:
            self._requester_id, self._request_time = viewer_id, time.monotonic()
        elif self.get_status().may_take:
            if not is_cell_idle:
                raise PegboardError("The cell is at work. Press Stop before taking control.")
            self._set_owner(viewer_id)

    def dismiss_request(self, viewer_id: str | None) -> None:
        """The owner declines the pending request, or the requester withdraws it."""
        if viewer_id != self._requester_id:
            self.require_control(viewer_id)
        self._requester_id = None

    def release_control(self, viewer_id: str | None) -> None:
        """Pass control to the requester, or free it if there is none."""
        self.require_control(viewer_id)
        self._set_owner(self._requester_id if self._get_owner() else None)

    def _set_owner(self, viewer_id: str | None) -> None:
        self._owner_id, self._requester_id = viewer_id, None

    def _get_owner(self) -> Viewer | None:
        owner = self._find_viewer(self._owner_id)
        if not owner or time.monotonic() - owner.last_message_time > OWNER_TIMEOUT_S:
            self._owner_id = owner = None
        return owner
