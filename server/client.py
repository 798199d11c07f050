"""A typed client for scripts. docs/scripts.md has examples.

The names of the public methods and of their parameters are a stable interface.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
from pydantic import BaseModel, TypeAdapter

from policy_runtime.errors import PegboardError
from server.messages.campaigns import Campaign, CampaignPart, Plan
from server.messages.cell import Moved, PolicyChoice, Reset, Status, Truth
from server.messages.masks import Annotation, Point, Prompt
from server.messages.replay import Rerun, RerunRequest, Timeline
from server.messages.results import Export, Results
from server.messages.training import Draft, Job, JobRequest, NewPart, StoredPart
from server.messages.trials import Attendance, Filter, Review, Trial, TrialPage, TrialRequest
from sim_trainer.assemblies.custom.description import Units

__all__ = ["CampaignPart", "Client", "Filter", "JobRequest", "PegboardError", "Plan", "Review"]
ResponseT = TypeVar("ResponseT")
_POLL_PERIOD_S = 0.1
_JOB_POLL_PERIOD_S = 1.0


class Client:
    """A connection to one server. An error response raises `PegboardError` with its message.

    A method that moves the arm needs a connected page, unless `unattended` is true.
    """

    def __init__(self, url: str, token: str | None = None) -> None:
        """Connect to `url`. `token` defaults to the one in `url`, and then to `PEGBOARD_TOKEN`."""
        link = httpx.URL(url)
        token = token or link.params.get("token") or os.environ.get("PEGBOARD_TOKEN")
        if not token:
            raise PegboardError(
                "Give the server's token or its printed link, or set PEGBOARD_TOKEN."
            )
        self._http = httpx.Client(
            base_url=link.copy_with(query=None, fragment=None).join("api/"),
            headers={"Authorization": f"Bearer {token}"},
            timeout=120,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._http.close()

    def status(self) -> Status:
        return self._request_model(Status, "GET", "status")

    def stop(self) -> None:
        """Stop the arm, pause any campaign, and revoke pending motion requests."""
        self._request_bytes("POST", "stop")

    def clear_fault(self) -> Status:
        return self._request_model(Status, "POST", "fault/clear")

    def policies(self) -> list[str]:
        """Return the names of the policies in the library."""
        return self._request_model(list[str], "GET", "policies")

    def choose_policy(self, name: str) -> None:
        """Select the policy for trials outside campaigns."""
        self._request_bytes("PUT", "policy", PolicyChoice(name=name))

    def reset(self, part: str | None = None, seed: int | None = None) -> Status:
        """Start a new simulated scene. The defaults are the loaded part and a random seed."""
        return self._request_model(Status, "POST", "sim/reset", Reset(part=part, seed=seed))

    def truth(self) -> Truth:
        """Return the simulator's ground truth."""
        return self._request_model(Truth, "GET", "sim/truth")

    def click(self, object: tuple[float, float], socket: tuple[float, float]) -> Status:
        """Segment the object and the socket from one (x, y) pixel each, and start tracking."""
        annotation = self._request_model(Annotation, "POST", "annotations")
        path = f"annotations/{annotation.id}"
        for role, (x, y) in {"object": object, "socket": socket}.items():
            self._request_bytes("PUT", f"{path}/{role}", Prompt(points=[Point(x=x, y=y)]))
        return self._request_model(Status, "POST", f"{path}/accept")

    def run_trial(self, *, unattended: bool = False, speed: float = 1.0) -> Trial:
        """Run a trial at `speed`, from 0.25 to 1, until it ends. Ctrl-C stops the arm."""
        request = TrialRequest(unattended=unattended, speed=speed)
        with self._stop_on_interrupt():
            trial = self._request_model(Trial, "POST", "trials", request)
            while (trial := self.trial(trial.id)).outcome is None:
                time.sleep(_POLL_PERIOD_S)
        return trial

    def retract(self, *, unattended: bool = False) -> Moved:
        """Lift the part out of the socket. Ctrl-C stops the arm."""
        with self._stop_on_interrupt():
            return self._request_model(
                Moved, "POST", "arm/retract", Attendance(unattended=unattended)
            )

    def trial(self, id: int) -> Trial:
        return self._request_model(Trial, "GET", f"trials/{id}")

    def trials(self, wanted: Filter | None = None) -> Iterator[Trial]:
        """Yield the trials that match the filter `wanted`, newest first."""
        query = _encode_filter(wanted) | {"limit": 1000}
        while True:
            page = self._request_model(TrialPage, "GET", "trials", query=query)
            yield from page.trials
            if page.next_before is None:
                return
            query["before"] = page.next_before

    def review(self, id: int, review: Review) -> Trial:
        """Store the operator's verdict, tag or note for a finished trial."""
        return self._request_model(Trial, "PATCH", f"trials/{id}", review)

    def recording(self, id: int) -> bytes:
        """Return the MCAP file of a finished trial."""
        return self._request_bytes("GET", f"trials/{id}/recording")

    def timeline(self, id: int) -> Timeline:
        return self._request_model(Timeline, "GET", f"trials/{id}/timeline")

    def rerun(self, id: int, policy: str) -> Rerun:
        """Run `policy` on a trial's recorded observations. Nothing moves."""
        return self._request_model(Rerun, "POST", f"trials/{id}/rerun", RerunRequest(policy=policy))

    def create_campaign(self, plan: Plan) -> Campaign:
        """Store a paused campaign. `run_campaign` starts it."""
        return self._request_model(Campaign, "POST", "campaigns", plan)

    def campaign(self, id: int) -> Campaign:
        return self._request_model(Campaign, "GET", f"campaigns/{id}")

    def run_campaign(self, id: int, *, unattended: bool = False) -> Campaign:
        """Start or resume a campaign, and wait until it is done or paused. Ctrl-C stops the arm."""
        with self._stop_on_interrupt():
            self._request_bytes("POST", f"campaigns/{id}/resume", Attendance(unattended=unattended))
            while (campaign := self.campaign(id)).state == "running":
                time.sleep(_POLL_PERIOD_S)
        return campaign

    def reveal(self, id: int) -> Campaign:
        """Unblind a campaign that is done or cancelled."""
        return self._request_model(Campaign, "POST", f"campaigns/{id}/reveal")

    def results(self, wanted: Filter | None = None) -> Results:
        return self._request_model(Results, "GET", "results", query=_encode_filter(wanted))

    def export(self, name: Export, wanted: Filter | None = None) -> bytes:
        """Return the content of the export file `name`, for the trials that match `wanted`."""
        return self._request_bytes("GET", f"exports/{name}", query=_encode_filter(wanted))

    def add_part(
        self,
        name: str,
        mesh: Path,
        units: Units,
        *,
        clearance_mm: float = 0.5,
        mass_g: float | None = None,
    ) -> StoredPart:
        """Store the prism in the file `mesh` as a custom part. `clearance_mm` is per side."""
        query = {"format": mesh.suffix[1:].lower(), "units": units}
        shape = self._request_model(
            Draft, "POST", "parts/from-mesh", mesh.read_bytes(), query=query
        ).shape
        part = NewPart(**dict(shape), name=name, clearance_mm=clearance_mm, mass_g=mass_g)
        return self._request_model(StoredPart, "POST", "parts", part)

    def submit(self, request: JobRequest) -> Job:
        """Queue a job."""
        return self._request_model(Job, "POST", "jobs", request)

    def job(self, id: int) -> Job:
        return self._request_model(Job, "GET", f"jobs/{id}")

    def wait_for_job(self, id: int) -> Job:
        """Wait until a job is done, failed or cancelled. Ctrl-C leaves the job running."""
        while (job := self.job(id)).state in ("queued", "running"):
            time.sleep(_JOB_POLL_PERIOD_S)
        return job

    def cancel_job(self, id: int) -> Job:
        return self._request_model(Job, "POST", f"jobs/{id}/cancel")

    @contextmanager
    def _stop_on_interrupt(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.stop()
            raise

    def _request_model(
        self, response_type: type[ResponseT], *arguments: Any, **options: Any
    ) -> ResponseT:
        return TypeAdapter(response_type).validate_json(self._request_bytes(*arguments, **options))

    def _request_bytes(
        self,
        method: str,
        path: str,
        body: BaseModel | bytes | None = None,
        query: dict[str, Any] | None = None,
    ) -> bytes:
        json_body = (
            body.model_dump(mode="json", exclude_unset=True)
            if isinstance(body, BaseModel)
            else None
        )
        content = body if isinstance(body, bytes) else None
        try:
            response = self._http.request(
                method, path, json=json_body, content=content, params=query
            )
        except httpx.TransportError as error:
            raise PegboardError(f"{self._http.base_url} does not answer: {error}") from error
        if response.is_success:
            return response.content
        is_api_error = response.headers.get("content-type") == "application/json"
        raise PegboardError(
            response.json()["detail"] if is_api_error else f"{response.status_code} from {path}"
        )


def _encode_filter(trial_filter: Filter | None) -> dict[str, Any]:
    return trial_filter.model_dump(mode="json", exclude_none=True) if trial_filter else {}
