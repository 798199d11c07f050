"""Routes for training and evaluation jobs. None requires control of the cell."""

from fastapi import APIRouter, Response

from server.api.dependencies import (
    JobsDep,
    PathId,
    SetupReportDep,
)
from server.api.responses import create_attachment
from server.messages.training import CellSettings, Curve, Job, JobKinds, JobRequest, Log

router = APIRouter()
MAX_LISTED_JOBS = 300


@router.get("/job-kinds")
def list_job_kinds(jobs: JobsDep) -> JobKinds:
    return jobs.list_job_kinds()


@router.get("/job-settings-for-cell")
async def read_cell_settings(setup_report: SetupReportDep) -> CellSettings:
    """Returns training settings for this cell's camera pose, tactile references and arm lag."""
    return setup_report.build_training_settings()


@router.post("/jobs")
def submit_job(jobs: JobsDep, request: JobRequest) -> Job:
    return jobs.submit_job(request)


@router.get("/jobs")
def list_jobs(jobs: JobsDep) -> list[Job]:
    """Lists the newest 300 jobs."""
    return jobs.list_jobs(MAX_LISTED_JOBS)


@router.get("/jobs/{id}")
def read_job(jobs: JobsDep, job_id: PathId) -> Job:
    return jobs.get_job(job_id)


@router.delete("/jobs/{id}", status_code=204)
def delete_job(jobs: JobsDep, job_id: PathId) -> None:
    """Deletes a job that has ended, with its directory and scores. Its policy is kept."""
    jobs.delete_job(job_id)


@router.post("/jobs/{id}/cancel")
def cancel_job(jobs: JobsDep, job_id: PathId) -> Job:
    """Responds once the job's processes have exited. Its checkpoints are kept."""
    return jobs.cancel_job(job_id)


@router.post("/jobs/{id}/resume")
def resume_job(jobs: JobsDep, job_id: PathId) -> Job:
    """Queues the job again, to continue from its last checkpoint."""
    return jobs.resume_job(job_id)


@router.get("/jobs/{id}/curves")
def read_job_curves(jobs: JobsDep, job_id: PathId) -> list[Curve]:
    return jobs.read_curves(job_id)


@router.get("/jobs/{id}/log")
def read_job_log(jobs: JobsDep, job_id: PathId) -> Log:
    return jobs.read_log(job_id)


@router.get("/jobs/{id}/clip", response_class=Response)
def read_job_clip(jobs: JobsDep, job_id: PathId) -> Response:
    """Returns an animated WebP image of one simulated trial."""
    return Response(jobs.read_clip(job_id), media_type="image/webp")


@router.get("/jobs/{id}/report", response_class=Response)
def read_job_report(jobs: JobsDep, job_id: PathId) -> Response:
    """Returns a finished study's report, as one HTML file."""
    return create_attachment(jobs.read_report(job_id), f"pegboard-study-{job_id}.html")
