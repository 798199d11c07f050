"""Routes that start, list, review, delete and replay trials."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from fastapi.responses import FileResponse

from policy_runtime.telemetry.sensor_frame import ViewMode
from server.api.dependencies import (
    AFTER_MOTION_CLEANUP,
    AuthorizerDep,
    HistoryEditorDep,
    PathId,
    PolicyLibraryDep,
    RerunWorkerDep,
    ResultsWorkerDep,
    TrialRepositoryDep,
    TrialsDep,
    ViewerId,
)
from server.api.responses import BINARY_MEDIA_TYPE
from server.messages.replay import Rerun, RerunRequest, Timeline
from server.messages.trials import HistoryQuery, Names, Review, Trial, TrialPage, TrialRequest
from server.services.trial import TrialParameters

router = APIRouter()


@router.post("/trials")
async def start_trial(
    authorizer: AuthorizerDep,
    trials: TrialsDep,
    policy_library: PolicyLibraryDep,
    request: TrialRequest | None = None,
    viewer_id: ViewerId = None,
) -> Trial:
    """Starts a trial of the selected policy, and responds while it runs."""
    request = request or TrialRequest()
    authorization = authorizer.authorize_motion(request, viewer_id)
    parameters = TrialParameters(policy_library.selected_name, request.speed, request.unattended)
    trial, _ = await trials.start_trial(authorization, parameters)
    return trial


@router.get("/trials", dependencies=AFTER_MOTION_CLEANUP)
def list_trials(
    repository: TrialRepositoryDep, query: Annotated[HistoryQuery, Query()]
) -> TrialPage:
    return repository.list_trials(query)


@router.get("/trial-names", dependencies=AFTER_MOTION_CLEANUP)
def list_names(repository: TrialRepositoryDep) -> Names:
    return repository.list_names()


@router.get("/trials/{id}", dependencies=AFTER_MOTION_CLEANUP)
def read_trial(repository: TrialRepositoryDep, trial_id: PathId) -> Trial:
    return repository.get_trial(trial_id)


@router.patch("/trials/{id}", dependencies=AFTER_MOTION_CLEANUP)
async def review_trial(history: HistoryEditorDep, trial_id: PathId, review: Review) -> Trial:
    """Sets the operator's verdict, failure tag or note. The automatic outcome is kept."""
    return await history.review_trial(trial_id, review)


@router.delete("/trials/{id}", dependencies=AFTER_MOTION_CLEANUP)
async def bin_trial(history: HistoryEditorDep, trial_id: PathId) -> Trial:
    """Moves the trial to the bin."""
    return await history.set_binned(trial_id, is_binned=True)


@router.post("/trials/{id}/restore", dependencies=AFTER_MOTION_CLEANUP)
async def restore_trial(history: HistoryEditorDep, trial_id: PathId) -> Trial:
    return await history.set_binned(trial_id, is_binned=False)


@router.delete("/bin", status_code=204, dependencies=AFTER_MOTION_CLEANUP)
async def empty_bin(history: HistoryEditorDep, results_worker: ResultsWorkerDep) -> None:
    """Permanently erases the binned trials and their recordings. Results still give their count."""
    await history.empty_bin()
    await results_worker.close_recordings()


@router.get(
    "/trials/{id}/recording", response_class=FileResponse, dependencies=AFTER_MOTION_CLEANUP
)
async def read_recording(
    repository: TrialRepositoryDep, results_worker: ResultsWorkerDep, trial_id: PathId
) -> FileResponse:
    """Returns the MCAP file of a trial that has ended."""
    path = await asyncio.to_thread(repository.find_recording, trial_id, True)
    await results_worker.repair_recording(path)
    return FileResponse(path, media_type=BINARY_MEDIA_TYPE, filename=path.name)


@router.get("/trials/{id}/timeline", response_model=Timeline, dependencies=AFTER_MOTION_CLEANUP)
async def read_timeline(results_worker: ResultsWorkerDep, trial_id: PathId) -> Response:
    timeline_json = await results_worker.read_timeline_json(trial_id)
    return Response(timeline_json, media_type="application/json")


@router.get(
    "/trials/{id}/frames/{index}", response_class=Response, dependencies=AFTER_MOTION_CLEANUP
)
async def read_frame(
    results_worker: ResultsWorkerDep,
    trial_id: PathId,
    index: Annotated[int, Path(ge=0)],
    view: ViewMode = "raw",
) -> Response:
    """Returns a recorded frame, in the format of the stream's binary messages."""
    message = await results_worker.read_frame(trial_id, index, view)
    return Response(message, media_type=BINARY_MEDIA_TYPE)


@router.post("/trials/{id}/rerun", dependencies=AFTER_MOTION_CLEANUP)
async def rerun_trial(
    repository: TrialRepositoryDep,
    results_worker: ResultsWorkerDep,
    rerun_worker: RerunWorkerDep,
    policy_library: PolicyLibraryDep,
    trial_id: PathId,
    request: RerunRequest,
) -> Rerun:
    """Runs a policy on the recorded inputs. Nothing moves."""
    path = await asyncio.to_thread(repository.find_recording, trial_id, True)
    await results_worker.repair_recording(path)
    return await rerun_worker.rerun_policy(path, policy_library.find_directory(request.policy))
