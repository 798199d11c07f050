"""Detection of a seated or dropped part."""

import numpy as np

from policy_runtime.policy.termination import TerminationDetector


def test_seated_and_dropped_are_reported_after_three_steps():
    detector, depth = TerminationDetector(np.full(3, 0.01)), np.array([0.0095, 0.005, 0.0095])
    in_contact = np.array([[1, 1, 0], [1, 1, 1], [0, 0, 1]], bool)
    results = np.array([detector.update(depth, in_contact, np.zeros(3)) for _ in range(3)])
    assert not results[:2].any()
    is_seated, is_dropped = results[2].tolist()
    assert is_seated == [True, False, False] and is_dropped == [False, False, True]


def test_a_part_is_not_seated_unless_the_hand_has_descended_with_it():
    detector, in_contact = TerminationDetector(np.full(2, 0.02)), np.ones((2, 3), bool)
    detector.update(np.full(2, -0.001), in_contact, np.full(2, 0.1))
    for _ in range(3):
        is_seated, _ = detector.update(np.full(2, 0.02), in_contact, np.array([0.08, 0.095]))
    assert is_seated.tolist() == [True, False]
