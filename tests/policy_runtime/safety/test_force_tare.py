"""Drift compensation removes drift from the wrist force, and preserves contact forces."""

import numpy as np
import pytest

from policy_runtime.safety.force_tare import MAX_DRIFT_N, ForceTare

TICK_S = 0.025
Z_AXIS = np.array([0, 0, 1.0])


def compute_tared_forces(forces_z):
    """Return the tared z force for each of `forces_z`, read with an offset and 1 N of noise."""
    tare, noise = ForceTare(1), np.random.default_rng(0).normal(0, 1, (len(forces_z), 1, 3))
    tare.reset(slice(None), np.array([3.0, -4, 20]))
    readings = tare.initial_offset + forces_z[:, None, None] * Z_AXIS + noise
    return np.array([tare.update_force(reading, TICK_S)[0, 2] for reading in readings])


def test_ten_newtons_of_drift_in_five_seconds_are_compensated():
    assert abs(compute_tared_forces(np.linspace(0, 10, 200))[-40:].mean()) < 1


@pytest.mark.parametrize("newtons_per_second", [15, 50, 250])
def test_a_contact_force_is_preserved(newtons_per_second):
    forces_z = np.minimum(np.arange(40) * TICK_S * newtons_per_second, 10)
    assert compute_tared_forces(forces_z)[-8:].mean() > 8


def test_a_sustained_force_is_reduced_by_at_most_the_drift_limit():
    final_force = compute_tared_forces(np.full(4000, 20.0))[-200:].mean()
    assert final_force == pytest.approx(20 - MAX_DRIFT_N, abs=0.3)


def test_the_end_of_a_long_press_does_not_read_as_a_downward_force():
    forces_z = np.concatenate([np.full(800, 15.0), np.zeros(20)])
    assert compute_tared_forces(forces_z)[-8:].mean() > -2.7
