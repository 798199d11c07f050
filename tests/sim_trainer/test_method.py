"""The training method: each setting has an effect, and the training scenes are as documented."""

from contextlib import closing
from functools import cache, partial

import cv2
import numpy as np
import pytest
import shapely
import torch
from scipy.spatial.transform import Rotation

from policy_runtime.policy.bundle import load_bundle
from sim_trainer.assemblies.catalog import HELD_OUT_PART_NAMES, PARTS, TRAINED_PART_NAMES
from sim_trainer.assemblies.generation import generate_part, generate_training_scenes
from sim_trainer.constants import MM
from sim_trainer.learning.config import StudentConfig, TrainConfig
from sim_trainer.learning.engine_settings import fill_engine_settings
from sim_trainer.learning.run_directory import RunDirectory
from sim_trainer.learning.sources.simulation import (
    RolloutCollector,
    SimulationSource,
    compute_teacher_fraction,
)
from sim_trainer.learning.student import train_student
from sim_trainer.learning.teacher import Teacher, train_teacher
from sim_trainer.randomization import (
    PerturbationConfig,
    SceneRandomizationConfig,
    SensorRandomizationConfig,
)
from sim_trainer.sensors.backgrounds import sample_backgrounds

BUNDLE = load_bundle()
BASE_SETTINGS = {
    "teacher": {"scenes": 2, "iterations": 1, "horizon": 4},
    "student": {"scenes": 2, "rounds": 2, "horizon": 8, "updates": 2, "frames": 4, "windows": 2}
    | {"cloning_rounds": 0, "handover_rounds": 1},
    # Events that are rare by default must occur in every episode here.
    "upsets": {"socket_move_share": 1, "knock_share": 1},
    "sensors": {"mask_delay_share": 1, "mask_growth_share": 1, "poor_sight_share": 1},
}
RANGE_FIELDS = list(SceneRandomizationConfig.model_fields.items())[2:]
CHANGED_SETTINGS = {
    "teacher": {"reward": "paper", "task_vector": False, "physical_vector": False}
    | {"misjudgement_mm": 0, "landing_speed": 0.01},
    "student": {"cloning_rounds": 1, "handover_rounds": 9, "architecture": {"history": 1}},
    "variety": {name: (field.default[0],) * 2 for name, field in RANGE_FIELDS}
    | {"generated_share": 0, "lopsided_share": 1},
    # Without contact, the tare compensates the default drift fully, so only a larger one shows.
    "upsets": dict.fromkeys(PerturbationConfig.model_fields, 0) | {"force_drift": 100},
    "sensors": dict.fromkeys(SensorRandomizationConfig.model_fields, 0)
    | {"tactile_backgrounds": "set by the test", "poor_noise_mm": (0, 0), "poor_hidden": (0, 0)}
    | {"camera_bearing_degrees": 40, "camera_elevation_degrees": 50, "camera_distance": (0.5, 0.6)},
}


def compute_training_output(group, directory, **changes):
    """Return the weights after a short run or, for a group of simulator settings, a rollout."""
    torch.manual_seed(0)
    config = TrainConfig(**BASE_SETTINGS | {group: BASE_SETTINGS.get(group, {}) | changes})
    config = fill_engine_settings(config, "mujoco")
    teacher = Teacher(config.teacher)
    if group not in ("teacher", "student"):
        collector = RolloutCollector(config, teacher, BUNDLE, np.random.default_rng(0), 1)
        return collector.collect_rollout(35, 0.0)[0]
    manifest = BUNDLE.manifest.model_copy(update={"architecture": config.student.architecture})
    with closing(RunDirectory(directory, config)) as run:
        if group == "teacher":
            return train_teacher(run, config, 1).actor.state_dict()
        create_source = partial(SimulationSource, config, teacher, manifest, run.inputs, 1)
        return train_student(run, config.student, manifest, create_source).state_dict()


def has_different_tensors(first, second):
    return any(not torch.equal(first[name], second[name]) for name in first)


@pytest.fixture(scope="module")
def get_base_output(tmp_path_factory):
    @cache
    def get_base_output(group):
        first, second = (
            compute_training_output(group, tmp_path_factory.mktemp(group)) for _ in range(2)
        )
        assert not has_different_tensors(first, second)
        return first

    return get_base_output


@pytest.mark.parametrize(
    ("group", "name"),
    [(group, name) for group, names in CHANGED_SETTINGS.items() for name in names],
)
def test_each_setting_changes_the_training_output(get_base_output, tmp_path, group, name):
    value = CHANGED_SETTINGS[group][name]
    if name == "tactile_backgrounds":
        cv2.imwrite(tmp_path / "gel.png", sample_backgrounds(1, 200, np.random.default_rng(9))[0])
        value = tmp_path
    output = compute_training_output(group, tmp_path, **{name: value})
    assert has_different_tensors(get_base_output(group), output)


@pytest.mark.parametrize(("staggered", "distinct_count"), [(False, 1), (True, 4)])
def test_staggered_scenes_reset_at_different_steps(staggered, distinct_count):
    config = TrainConfig(staggered=staggered, student={"scenes": 4}, upsets={"knock_share": 0})
    teacher = Teacher(config.teacher)
    teacher.compute_actions = lambda task: np.zeros((4, 6))
    collector = RolloutCollector(config, teacher, BUNDLE, np.random.default_rng(1), 1)
    is_reset = collector.collect_rollout(92, 1.0)[0]["age"][:, 1:] == 0
    assert is_reset.any(1).all()
    assert len(set(is_reset.int().argmax(1).tolist())) == distinct_count


def test_teacher_fraction_is_one_while_cloning_and_then_falls_linearly():
    config = StudentConfig(cloning_rounds=2, handover_rounds=4)
    fractions = [compute_teacher_fraction(config, round_index) for round_index in range(8)]
    assert fractions == [1, 1, 1, 0.75, 0.5, 0.25, 0, 0]


def test_training_scenes_have_many_shapes_within_the_configured_ranges():
    scenes = generate_training_scenes(400, SceneRandomizationConfig(), np.random.default_rng(0))
    assert {scene.part.name for scene in scenes} == {*TRAINED_PART_NAMES, "generated"}
    outlines = [scene.part.outline for scene in scenes if scene.part.name == "generated"]
    assert len({outline.area for outline in outlines}) > 200
    assert any(outline.area < 0.9 * outline.convex_hull.area for outline in outlines)
    clearances_mm = [scene.part.clearance / MM for scene in scenes]
    # A round part gets 0.15 mm more, to allow for its facets.
    assert 0.125 <= min(clearances_mm) < 0.14 and 2.1 < max(clearances_mm) <= 2.2 + 0.15


def compute_occupancy(outline, yaw_degrees=0):
    """Return which points of a 0.5 mm grid lie inside `outline` after rotating it."""
    grid = np.stack([*np.mgrid[-45:45:0.5, -45:45:0.5].reshape(2, -1) * MM, np.zeros(180**2)], 1)
    x, y, _ = Rotation.from_euler("z", -yaw_degrees, degrees=True).apply(grid).T
    return shapely.contains_xy(outline, x, y)


def test_generated_parts_are_valid_and_resemble_no_held_out_part():
    # The overlap is measured on a grid, independently of the generator's own filter.
    held_out = np.array(
        [
            compute_occupancy(PARTS[name].outline, -yaw_degrees)
            for name in HELD_OUT_PART_NAMES
            for yaw_degrees in (0, 30, 45, 90)
        ]
    )
    rng = np.random.default_rng(1)
    for part in (generate_part(rng, 0.5) for _ in range(100)):
        assert part.outline.is_valid
        assert all(25 <= 2 * half_width / MM <= 60 for half_width in part.outline.bounds[2:])
        occupancy = compute_occupancy(part.outline)
        overlaps = (held_out & occupancy).sum(1) / (held_out | occupancy).sum(1)
        assert overlaps.max() < 0.89
