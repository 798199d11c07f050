"""`SharedValue` delivers complete values, also while another process writes."""

import copy
import multiprocessing

import numpy as np
import pytest

from policy_runtime.ipc.shared_value import SharedValue

WRITE_COUNT = 3000


def test_arrays_round_trip_and_are_unaffected_by_later_writes():
    shared_value, image = SharedValue(), np.arange(35, dtype=np.uint8).reshape(5, 7)
    expected = {
        "odd size": image,
        "floats": np.linspace(0, 1, 3),
        "strided": image.T[::2],
        "empty": image[:0],
    }
    assert shared_value.read() is None
    shared_value.write(expected)
    received = shared_value.read()
    for _ in range(4):
        shared_value.write(np.zeros(500))
    assert all(np.array_equal(received[name], expected[name]) for name in expected)
    assert received["floats"].flags.aligned and received["floats"].flags.writeable


def write_versions(shared_value):
    for version in range(1, WRITE_COUNT + 1):
        shared_value.write((version, np.full(5000 + version, version)))


@pytest.mark.parametrize(
    "read_value",
    [SharedValue.read, lambda shared_value: shared_value.read_zero_copy(copy.deepcopy)],
    ids=["read", "read_zero_copy"],
)
def test_a_reader_never_receives_a_partial_write(read_value):
    shared_value, newest_version = SharedValue(100_000), 0
    writer = multiprocessing.get_context("fork").Process(
        target=write_versions, args=(shared_value,)
    )
    writer.start()
    while newest_version < WRITE_COUNT and not writer.exitcode:
        if value := read_value(shared_value):
            version, array = value
            assert version >= newest_version
            assert len(array) == 5000 + version and (array == version).all()
            newest_version = version
    writer.join()
    assert newest_version == WRITE_COUNT
