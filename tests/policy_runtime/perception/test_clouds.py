"""Point clouds from masked depth, checked on planes of known geometry."""

import numpy as np
import pytest

from policy_runtime.devices import Intrinsics
from policy_runtime.geometry.pinhole import pack_intrinsics
from policy_runtime.perception.clouds import back_project_mask, sample_cloud

INTRINSICS = Intrinsics(100, 80, 200.0, 200.0, 49.5, 39.5)
BASE_FROM_CAMERA = np.array([[1.0, 0, 0, 0.5], [0, -1, 0, 0.1], [0, 0, -1, 0.42], [0, 0, 0, 1]])


@pytest.fixture
def plate():
    """The depth and mask of an 80 × 40 mm plate, 400 mm away, over a floor 100 mm farther."""
    mask = np.zeros((80, 100), bool)
    mask[30:50, 30:70] = True
    return np.where(mask, 0.4, 0.5).astype(np.float32), mask


def test_points_are_metric_and_in_the_base_frame(plate):
    cloud = back_project_mask(*plate, INTRINSICS, BASE_FROM_CAMERA)
    assert len(cloud) == 800
    assert cloud.min(0) == pytest.approx((0.461, 0.081, 0.02), abs=1e-6)
    assert cloud.max(0) == pytest.approx((0.539, 0.119, 0.02), abs=1e-6)


def test_invalid_depths_outliers_and_an_oversized_mask_add_no_points(plate):
    depth, mask = plate
    depth[35, 35:40] = (0, np.nan, np.inf, -np.inf, 0.45)
    mask[29, 30:70] = True
    cloud = back_project_mask(depth, mask, INTRINSICS)
    assert len(cloud) == 795
    assert cloud[:, 2] == pytest.approx(0.4)


def test_half_of_the_sampled_points_lie_on_edges(plate):
    uniform_samples = np.random.default_rng(0).random(64)
    points, centre = sample_cloud(
        *plate, pack_intrinsics(INTRINSICS), BASE_FROM_CAMERA, uniform_samples
    )
    assert centre == pytest.approx((0.5, 0.1, 0.02), abs=1e-6)
    edge_distances = ((0.04, 0.02) - np.abs(points[:, :3] - centre)[:, :2]).min(1)
    assert edge_distances[:32].max() < 0.004 < edge_distances[32:].min()


def test_normals_are_those_of_a_sloping_plane():
    rows, columns = np.indices((80, 100))
    normal = np.array([0.36, -0.48, -0.8])
    rays = np.dstack([(columns - 49.5) / 200, (rows - 39.5) / 200, np.ones((80, 100))])
    depth = (-0.3 / (rays @ normal)).astype(np.float32)
    points, _ = sample_cloud(
        depth, depth > 0, pack_intrinsics(INTRINSICS), np.eye(4), np.full(64, 0.5)
    )
    assert points[:, :3] @ normal == pytest.approx(-0.3, abs=5e-4)  # A quarter of a pixel.
    assert np.abs(points[:, 3:6] - normal).max() < 0.05


def test_an_empty_mask_gives_no_cloud(plate):
    depth, mask = plate
    assert back_project_mask(depth, mask & False, INTRINSICS).shape == (0, 3)
    points, centre = sample_cloud(
        depth, mask & False, pack_intrinsics(INTRINSICS), BASE_FROM_CAMERA, np.zeros(8)
    )
    assert np.isnan(points).all() and np.isnan(centre).all()
