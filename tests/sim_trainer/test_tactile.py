"""Simulated tactile images, read through the runtime's preprocessing."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from policy_runtime.errors import PegboardError
from policy_runtime.perception.tactile import (
    TACTILE_IMAGE_SIZE,
    TactilePreprocessor,
    find_gel_circle,
)
from sim_trainer.cell.simulator import CellSimulator
from sim_trainer.sensors import tactile
from sim_trainer.sensors.observation_renderer import ObservationRenderer

ALLSIGHT_DIRECTORY = Path(__file__).parents[3] / "shared" / "data" / "allsight"
THUMB = 2


def read_tactile_features(cell):
    frame = cell.get_tactile_frame()
    return TactilePreprocessor(frame.references).compute_features(frame.images)


def compute_imprint_centroid(image):
    """Return the (row, column) of the difference image's centroid, ignoring its noise."""
    weights = np.maximum(np.abs(image.astype(float)) - 3, 0)
    return (np.indices(image.shape) * weights).sum((1, 2)) / weights.sum()


def settle_physics(cell):
    for _ in range(20):
        cell.world.physics.tick(np.zeros((1, 6)))


def test_higher_grip_force_gives_a_stronger_imprint():
    cell = CellSimulator("cylinder", 0)
    before = read_tactile_features(cell)
    cell.world.physics.datas[0].ctrl += 0.08
    settle_physics(cell)
    assert before.in_contact.all()
    assert (read_tactile_features(cell).strength > 1.3 * before.strength).all()


def test_imprint_has_the_bearing_of_the_contact_point():
    contact_bearings, imprint_bearings = [], []
    for seed in range(8):
        cell = CellSimulator("trapezoid", seed)
        physics = cell.world.physics
        tip = physics.base_from_links[0, 3 + THUMB]
        x, y, _ = tip[:3, :3].T @ (physics.finger_contacts[0, THUMB] - tip[:3, 3])
        row, column = compute_imprint_centroid(read_tactile_features(cell).difference_images[THUMB])
        contact_bearings.append(np.arctan2(-y, x))
        imprint_bearings.append(np.arctan2(column + 0.5 - TACTILE_IMAGE_SIZE / 2, row + 0.5))
    assert np.ptp(contact_bearings) > 0.3
    assert imprint_bearings == pytest.approx(contact_bearings, abs=0.1)


def test_edge_contact_gives_a_smaller_imprint_than_face_contact():
    # The thumb touches the cuboid's face; the other fingers touch it near its edges.
    shading = tactile.render_contact_shading(CellSimulator("cuboid", 3).world.physics, 96)[0]
    areas = (np.abs(shading) > 0.02).sum((1, 2))
    assert 0 < areas[0] < 0.6 * areas[THUMB]


def test_open_hand_reports_no_contact():
    cell = CellSimulator("cuboid", 0)
    cell.world.physics.datas[0].ctrl = -1
    settle_physics(cell)
    assert not read_tactile_features(cell).in_contact.any()


def test_training_images_match_those_of_the_simulated_cell():
    cell = CellSimulator("hexagon-small", 1)
    cell_images = read_tactile_features(cell).difference_images.astype(float)
    training_images = ObservationRenderer(cell.world, 16).observe().touch[0].astype(float)
    for finger in range(3):
        assert np.corrcoef(cell_images[finger].ravel(), training_images[finger].ravel())[0, 1] > 0.9
    assert np.abs(cell_images).max() == pytest.approx(np.abs(training_images).max(), rel=0.4)


def test_brightness_change_is_reported_as_drift_and_not_as_contact():
    references = CellSimulator().get_tactile_frame().references
    images = references.copy()
    images[1] = cv2.add(images[1], (12, 12, 12), mask=images[1].any(2).astype(np.uint8))
    features = TactilePreprocessor(references).compute_features(images)
    assert features.has_drift.tolist() == [False, True, False]
    assert not features.in_contact.any()


def test_dark_or_resized_images_raise_an_error():
    references = CellSimulator().get_tactile_frame().references
    with pytest.raises(PegboardError, match="LEDs"):
        TactilePreprocessor(np.zeros_like(references))
    with pytest.raises(PegboardError, match="new references"):
        TactilePreprocessor(references).compute_features(references[:, :100])


@pytest.mark.skipif(not ALLSIGHT_DIRECTORY.is_dir(), reason="the real AllSight frames are missing")
class TestRealFrames:
    @pytest.fixture
    def frames(self):
        paths = sorted(ALLSIGHT_DIRECTORY.glob("*.jpg"))
        return np.array([cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) for path in paths])

    def test_frame_shows_no_contact_against_itself(self, frames):
        features = TactilePreprocessor(frames).compute_features(frames)
        assert len(frames) == 10
        assert not features.difference_images.any()
        assert not (features.in_contact.any() or features.has_drift.any())

    def test_imprint_rendered_onto_a_frame_is_detected(self, frames):
        cell = CellSimulator("cylinder", 0)
        shading = tactile.render_contact_shading(cell.world.physics, 96)[0, THUMB]
        rng = np.random.default_rng(0)
        images = tactile.compose_images(frames, np.array([shading] * len(frames)), rng)
        features = TactilePreprocessor(frames).compute_features(images)
        assert features.in_contact.all()
        expected = compute_imprint_centroid(read_tactile_features(cell).difference_images[THUMB])
        for image in features.difference_images:
            assert compute_imprint_centroid(image) == pytest.approx(expected, abs=1.5)

    def test_gel_circle_is_found_off_centre_in_a_wider_frame(self, frames):
        x, y, radius = find_gel_circle(np.pad(frames[2], ((0, 0), (95, 65), (0, 0))))
        assert (x, y, radius) == pytest.approx((335, 240, 230), abs=3)
