"""One MuJoCo Warp model in which every world has its own part, socket and materials."""

from collections.abc import Sequence

import mujoco
import mujoco_warp
import numpy as np

from sim_trainer.physics.backends.mujoco.model import (
    HAND_DOF_COUNT,
    WRIST_ARMATURE,
    compile_model,
)
from sim_trainer.physics.scene import SceneSpec

SOLVER_TOLERANCE = 1e-3
"""In newtons for the solver's gradient. MuJoCo Warp divides it by the trace of the inertia matrix,
which the wrist's armature swamps, and raises any `MjModel` tolerance to 1e-6: that is 6 N."""
_GEOM_COUNT_STEP = 8
"""Geom counts are rounded up to a multiple of this, since each new count compiles kernels."""
_GEOM_FIELDS = ("geom_size", "geom_aabb", "geom_rbound", "geom_pos", "geom_quat", "geom_friction")
_BODY_AND_JOINT_FIELDS = (
    "body_ipos",
    "body_iquat",
    "body_mass",
    "body_subtreemass",
    "body_inertia",
    "body_invweight0",
    "jnt_stiffness",
    "dof_invweight0",
)
_ABSENT_MESH = -1


def build_batched_model(
    scenes: Sequence[SceneSpec], timestep: float
) -> tuple[mujoco.MjModel, mujoco_warp.Model]:
    """Return the host model that holds every mesh, and the model on Warp's current device.

    Each distinct scene is compiled as MuJoCo's own engine compiles it, and its values are copied to
    the worlds that hold it. Geoms beyond a scene's number of convex pieces have no mesh.
    """
    shape_indices = {scene: index for index, scene in enumerate(dict.fromkeys(scenes))}
    pieces = [scene.assembly.compute_collision_pieces() for scene in shape_indices]
    shape_models = [
        compile_model(scene, timestep, [*part, *socket], len(part), len(socket))
        for scene, (part, socket) in zip(shape_indices, pieces, strict=True)
    ]
    geom_counts = np.max([(len(part), len(socket)) for part, socket in pieces], axis=0)
    geom_counts += -geom_counts % _GEOM_COUNT_STEP
    meshes = [vertices for part, socket in pieces for vertices in (*part, *socket)]
    host_model = compile_model(scenes[0], timestep, meshes, *geom_counts)

    fields = _stack_fields(host_model, shape_models)
    model = mujoco_warp.put_model(host_model, dict.fromkeys(fields, len(scenes)))
    world_shapes = [shape_indices[scene] for scene in scenes]
    for name, values in fields.items():
        array = getattr(model, name)
        array.assign(values[world_shapes].reshape(array.numpy().shape))
    model.opt.tolerance.fill_(SOLVER_TOLERANCE / (HAND_DOF_COUNT * WRIST_ARMATURE))
    return host_model, model


def _stack_fields(
    host_model: mujoco.MjModel, shape_models: Sequence[mujoco.MjModel]
) -> dict[str, np.ndarray]:
    """Return the fields that differ between scenes, with one row per model in `shape_models`."""
    fields = {
        name: np.array([getattr(model, name) for model in shape_models])
        for name in _BODY_AND_JOINT_FIELDS
    }
    fields |= {
        name: np.array([getattr(host_model, name)] * len(shape_models)) for name in _GEOM_FIELDS
    }
    fields["geom_dataid"] = np.full((len(shape_models), host_model.ngeom), _ABSENT_MESH)
    first_mesh = 0
    for row, model in enumerate(shape_models):
        index_in_body = np.arange(model.ngeom) - model.body_geomadr[model.geom_bodyid]
        geoms = host_model.body_geomadr[model.geom_bodyid] + index_in_body
        for name in _GEOM_FIELDS:
            fields[name][row, geoms] = getattr(model, name)
        has_mesh = model.geom_dataid != _ABSENT_MESH
        fields["geom_dataid"][row, geoms[has_mesh]] = first_mesh + model.geom_dataid[has_mesh]
        first_mesh += model.nmesh
    return fields
