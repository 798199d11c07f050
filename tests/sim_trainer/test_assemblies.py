"""The `Assembly` contract: meshes, collision shapes and the seated pose describe one geometry."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull

from sim_trainer.assemblies.catalog import PARTS
from sim_trainer.assemblies.prism import PrismAssembly


def create_solid(triangles):
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))


@pytest.mark.parametrize("name", ["cylinder", "triangle", "flower"])
def test_meshes_collision_pieces_and_mass_properties_agree(name):
    assembly = PrismAssembly(PARTS[name], 0.02)
    part, socket = map(create_solid, (assembly.build_part_mesh(), assembly.build_socket_mesh()))
    for solid, pieces in zip((part, socket), assembly.compute_collision_pieces(), strict=True):
        assert solid.is_volume
        assert sum(ConvexHull(piece).volume for piece in pieces) == pytest.approx(solid.volume)
    mass, centre_of_mass, _ = assembly.part_mass_properties
    assert mass == pytest.approx(1000 * part.volume)
    assert centre_of_mass == pytest.approx(part.center_mass, abs=1e-9)
    seated_part = part.apply_transform(assembly.socket_from_seated_part)
    assert seated_part.bounds[0, 2] == pytest.approx(socket.bounds[0, 2])


def test_blocked_fraction_fills_the_bottom_of_the_hole():
    free, blocked = (
        PrismAssembly(PARTS["cuboid"], 0.02, blocked_fraction=fraction).compute_collision_pieces()
        for fraction in (0, 0.25)
    )
    (obstruction,) = blocked.socket[len(free.socket) :]
    assert np.ptp(obstruction, axis=0) == pytest.approx((0.0306, 0.0326, 0.005))
    assert obstruction[:, 2].min() == pytest.approx(-0.02)
