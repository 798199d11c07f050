"""Collects all routes under /api. Each module's name is its OpenAPI tag."""

from fastapi import APIRouter

from server.api.routes import (
    arm,
    campaigns,
    cell,
    jobs,
    library,
    masks,
    parts,
    results,
    setup,
    trials,
)
from server.messages.base import Problem

router = APIRouter(
    prefix="/api",
    responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
    generate_unique_id_function=lambda route: route.name,
)
for module in (cell, masks, arm, setup, trials, campaigns, results, parts, jobs, library):
    router.include_router(module.router, tags=[module.__name__.rpartition(".")[2]])
