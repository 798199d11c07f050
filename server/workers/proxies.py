"""Typed proxies to the on-demand workers. The workers' methods document the parameters."""

from pathlib import Path
from typing import TYPE_CHECKING

from policy_runtime.telemetry.sensor_frame import ViewMode
from server.messages.replay import Rerun
from server.messages.results import Export, Results
from server.messages.trials import Filter
from server.storage.database import Database
from server.workers.on_demand import OnDemandWorker
from sim_trainer.assemblies.custom.description import CustomPart, MeshFormat, Shape, Units

if TYPE_CHECKING:
    # Only the child processes pay for these imports.
    from server.workers.assets import AssetWorker  # noqa: F401
    from server.workers.rerun import PolicyRerunWorker  # noqa: F401
    from server.workers.results import ResultsWorker  # noqa: F401


class ResultsProxy(OnDemandWorker["ResultsWorker"]):
    """Calls the worker that computes results, renders exports and reads recordings."""

    def __init__(self, database: Database) -> None:
        super().__init__("results", "server.workers.results:ResultsWorker", database)

    async def compute_results(self, trial_filter: Filter) -> Results:
        return await self.call(lambda worker: worker.compute_results(trial_filter))

    async def render_export(self, name: Export, trial_filter: Filter) -> str:
        return await self.call(lambda worker: worker.render_export(name, trial_filter))

    async def repair_recording(self, path: Path) -> None:
        await self.call(lambda worker: worker.repair_recording(path))

    async def read_timeline_json(self, trial_id: int) -> str:
        return await self.call(lambda worker: worker.read_timeline_json(trial_id))

    async def read_frame(self, trial_id: int, index: int, view: ViewMode) -> bytes | None:
        return await self.call(lambda worker: worker.read_frame(trial_id, index, view))

    async def close_recordings(self) -> None:
        await self.call(lambda worker: worker.close_recordings())


class RerunProxy(OnDemandWorker["PolicyRerunWorker"]):
    """Calls the worker that runs policies on recorded observations."""

    def __init__(self) -> None:
        super().__init__("rerun", "server.workers.rerun:PolicyRerunWorker")

    async def rerun_policy(self, recording_path: Path, policy_directory: Path) -> Rerun:
        return await self.call(lambda worker: worker.rerun_policy(recording_path, policy_directory))


class AssetProxy(OnDemandWorker["AssetWorker"]):
    """Calls the worker that parses and validates uploaded meshes and bundles."""

    def __init__(self) -> None:
        super().__init__("assets", "server.workers.assets:AssetWorker")

    async def read_mesh(self, data: bytes, mesh_format: MeshFormat, units: Units) -> Shape:
        return await self.call(lambda worker: worker.read_mesh(data, mesh_format, units))

    async def check_part(self, part: CustomPart) -> None:
        await self.call(lambda worker: worker.check_part(part))

    async def export_stl(self, part: CustomPart, socket_depth: float | None) -> bytes:
        return await self.call(lambda worker: worker.export_stl(part, socket_depth))

    async def check_bundle(self, directory: Path) -> None:
        await self.call(lambda worker: worker.check_bundle(directory))
