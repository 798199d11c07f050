"""The worker for uploaded meshes and bundles, which can take seconds to load or crash a library."""

from pathlib import Path

from policy_runtime.errors import PegboardError
from policy_runtime.ipc.worker import WorkerService
from policy_runtime.policy.library import TEACHER_FILENAME
from server.errors import InvalidInputError, convert_to_invalid_input
from server.storage.bundles import verify_bundle
from sim_trainer.assemblies.custom.description import CustomPart, MeshFormat, Shape, Units
from sim_trainer.assemblies.custom.grasp_check import check_grasp
from sim_trainer.assemblies.custom.mesh_io import export_stl, read_prism_shape


class AssetWorker(WorkerService):
    """Parses and validates users' files. A file that is unusable raises `InvalidInputError`."""

    def read_mesh(self, data: bytes, mesh_format: MeshFormat, units: Units) -> Shape:
        """Return the prism that the content of a mesh file describes."""
        with convert_to_invalid_input():
            return read_prism_shape(data, mesh_format, units)

    def check_part(self, part: CustomPart) -> None:
        """Check, in simulation, that the hand can grasp `part`."""
        with convert_to_invalid_input():
            check_grasp(part.to_part())

    def export_stl(self, part: CustomPart, socket_depth: float | None) -> bytes:
        """Return an STL of `part`, or of its socket if `socket_depth`, in metres, is given."""
        return export_stl(part.to_part(), socket_depth)

    def check_bundle(self, directory: Path) -> None:
        """Check that the digests match, that the networks load, and that the weights are finite."""
        # Importing torch takes 2 s and 0.5 GB, and the mesh methods do not need it.
        from policy_runtime.policy.bundle import load_bundle

        try:
            verify_bundle(directory)
            tensors = load_bundle(directory).network.state_dict().values()
            if not all(tensor.isfinite().all() for tensor in tensors):
                raise PegboardError("The policy is damaged: some of its weights are not numbers.")
            if (directory / TEACHER_FILENAME).exists():
                from sim_trainer.learning.teacher import Teacher

                Teacher.load(directory / TEACHER_FILENAME)
        except PegboardError as error:
            # The temporary directory's path means nothing to the client.
            raise InvalidInputError(str(error).replace(f" at {directory}", "")) from None
