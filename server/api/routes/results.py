"""Routes for the results table and its exports."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from server.api.dependencies import (
    AFTER_MOTION_CLEANUP,
    ResultsWorkerDep,
)
from server.messages.results import Export, Results
from server.messages.trials import Filter

router = APIRouter(dependencies=AFTER_MOTION_CLEANUP)
FilterQuery = Annotated[Filter, Query()]
_MEDIA_TYPES_BY_SUFFIX = {"csv": "text/csv", "tex": "text/x-tex", "html": "text/html"}


@router.get("/results")
async def read_results(results_worker: ResultsWorkerDep, trial_filter: FilterQuery) -> Results:
    return await results_worker.compute_results(trial_filter)


@router.get("/exports/{name}", response_class=Response)
async def export_results(
    results_worker: ResultsWorkerDep, name: Export, trial_filter: FilterQuery
) -> Response:
    return Response(
        await results_worker.render_export(name, trial_filter),
        media_type=_MEDIA_TYPES_BY_SUFFIX[name.partition(".")[2]],
        headers={"Content-Disposition": f'attachment; filename="pegboard-{name}"'},
    )
