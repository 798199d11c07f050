"""The cell's transitions, fault priorities, motion enable and blockers, as tables."""

import itertools

import pytest

from server.cell.blockers import BlockerInputs, Operation, compute_blockers
from server.cell.state_machine import CellEvent, CellStateMachine, Fault, FaultCode

STORAGE = Fault(FaultCode.STORAGE, "server", "The disk is full.")
EXITED = Fault(FaultCode.PROCESS_EXITED, "control", "The control process has ended.")
DEVICE = Fault(FaultCode.DEVICE, "hand", "A servo overheated.")
SILENT = Fault(FaultCode.UNRESPONSIVE, "camera", "No camera readings arrived.")
FORCE = Fault(FaultCode.CONTROL_LOOP, "control", "The force was too high.")

EVENTS_TO_REACH = {
    "idle": [],
    "starting": [CellEvent.RESTART_BEGAN],
    "moving": [CellEvent.MOVE_BEGAN],
    "running": [CellEvent.TRIAL_BEGAN],
}
VALID_TRANSITIONS = [
    # initial state, event, final state without a fault, final state with one
    ("idle", CellEvent.RESTART_BEGAN, "starting", "starting"),
    ("idle", CellEvent.MOVE_BEGAN, "moving", "moving"),
    ("idle", CellEvent.TRIAL_BEGAN, "running", "running"),
    ("starting", CellEvent.RESTART_ENDED, "idle", "fault"),
    ("moving", CellEvent.MOTION_ENDED, "idle", "fault"),
    ("running", CellEvent.MOTION_ENDED, "idle", "fault"),
]
INVALID_TRANSITIONS = [
    pair
    for pair in itertools.product(EVENTS_TO_REACH, CellEvent)
    if pair not in [row[:2] for row in VALID_TRANSITIONS]
]


def create_machine(state="idle"):
    machine = CellStateMachine(requires_motion_enable=True)
    for event in EVENTS_TO_REACH[state]:
        machine.handle_event(event)
    return machine


@pytest.mark.parametrize(("state", "event", "expected", "expected_with_fault"), VALID_TRANSITIONS)
def test_valid_transition(state, event, expected, expected_with_fault):
    for faults, expected_state in (([], expected), ([FORCE], expected_with_fault)):
        machine = create_machine(state)
        machine.report_faults(faults)
        machine.handle_event(event)
        assert machine.state == expected_state
        assert machine.is_arm_active == (expected_state in ("moving", "running"))


@pytest.mark.parametrize(("state", "event"), INVALID_TRANSITIONS)
def test_invalid_transition_raises_and_keeps_the_state(state, event):
    machine = create_machine(state)
    with pytest.raises(RuntimeError, match=event.name):
        machine.handle_event(event)
    assert machine.state == state


def test_trial_id_is_set_only_while_the_trial_runs():
    machine = create_machine()
    machine.handle_event(CellEvent.TRIAL_BEGAN, trial_id=7)
    assert machine.trial_id == 7
    machine.handle_event(CellEvent.MOTION_ENDED)
    assert machine.trial_id is None


@pytest.mark.parametrize(
    ("reported", "latched", "expected_fault", "expected_process_fault"),
    [
        ([], [], None, None),
        ([FORCE], [], FORCE, None),
        ([], [STORAGE], STORAGE, None),
        ([FORCE], [SILENT], SILENT, SILENT),
        ([FORCE, DEVICE], [SILENT], DEVICE, DEVICE),
        ([DEVICE, EXITED], [SILENT], EXITED, EXITED),
        ([EXITED], [SILENT, STORAGE], STORAGE, EXITED),
    ],
)
def test_fault_priority(reported, latched, expected_fault, expected_process_fault):
    machine = create_machine()
    for fault in latched:
        machine.latch_fault(fault)
    machine.report_faults(reported)
    assert (machine.fault, machine.process_fault) == (expected_fault, expected_process_fault)


def test_latched_fault_keeps_its_first_message_until_its_code_is_released():
    machine = create_machine()
    machine.latch_fault(SILENT)
    machine.latch_fault(Fault(SILENT.code, SILENT.source, "A later message."))
    machine.report_faults([])
    machine.release_faults(FaultCode.STORAGE)
    assert (machine.state, machine.faults) == ("fault", (SILENT,))
    machine.release_faults(FaultCode.UNRESPONSIVE)
    assert (machine.state, machine.faults) == ("idle", ())


@pytest.mark.parametrize(
    ("faults_when_enabled", "later_reports", "expected_enabled"),
    [
        ([], [[]], True),
        ([], [[FORCE]], False),
        ([], [[DEVICE], []], False),
        ([FORCE], [[FORCE]], True),
        ([FORCE], [[]], False),
        ([FORCE], [[FORCE, DEVICE]], False),
    ],
)
def test_any_change_of_fault_disables_motion(faults_when_enabled, later_reports, expected_enabled):
    machine = create_machine()
    assert not machine.is_motion_enabled
    machine.report_faults(faults_when_enabled)
    machine.set_motion_enabled(True)
    for faults in later_reports:
        machine.report_faults(faults)
    assert machine.is_motion_enabled == expected_enabled


def test_cell_without_moving_hardware_is_always_enabled():
    machine = CellStateMachine(requires_motion_enable=False)
    machine.report_faults([FORCE])
    assert machine.is_motion_enabled


MANY_BLOCKERS = {
    "is_motion_enabled": False,
    "control_blockers": {"masks": "No masks.", "seated": "Seated."},
    "server_blockers": {"disk": "No space.", "setup": "Not set up.", "camera": None},
}


@pytest.mark.parametrize(
    ("inputs", "operation", "expected_codes"),
    [
        ({}, Operation.START_TRIAL, []),
        ({"snapshot_age_s": 0.7}, Operation.START_TRIAL, []),
        ({"snapshot_age_s": 0.8}, Operation.START_TRIAL, ["stale"]),
        ({"snapshot_age_s": 0.8}, Operation.MOVE_ARM, []),
        (MANY_BLOCKERS, Operation.START_TRIAL, ["setup", "disabled", "seated", "masks", "disk"]),
        (MANY_BLOCKERS, Operation.RESUME_CAMPAIGN, ["setup", "disabled", "disk"]),
        (MANY_BLOCKERS, Operation.MOVE_ARM, ["disabled"]),
        (MANY_BLOCKERS, Operation.MOVE_HAND, ["disabled"]),
        (MANY_BLOCKERS, Operation.CALIBRATE, []),
        (
            MANY_BLOCKERS | {"state": "starting", "fault": EXITED},
            Operation.START_TRIAL,
            ["starting"],
        ),
        (MANY_BLOCKERS | {"state": "running", "fault": EXITED}, Operation.START_TRIAL, ["running"]),
        (MANY_BLOCKERS | {"state": "moving"}, Operation.RESUME_CAMPAIGN, ["running"]),
        (MANY_BLOCKERS | {"fault": DEVICE}, Operation.START_TRIAL, ["fault"]),
        (MANY_BLOCKERS | {"fault": DEVICE}, Operation.MOVE_HAND, ["disabled"]),
        (MANY_BLOCKERS | {"fault": FORCE}, Operation.MOVE_ARM, ["fault", "disabled"]),
        ({"fault": DEVICE}, Operation.MOVE_HAND, []),
        ({"fault": STORAGE}, Operation.MOVE_ARM, ["fault"]),
        ({"fault": FORCE}, Operation.CALIBRATE, ["fault"]),
        ({"fault": FORCE}, Operation.RESET_HARDWARE_SCENE, ["fault"]),
    ],
)
def test_blockers_of_each_operation(inputs, operation, expected_codes):
    assert list(compute_blockers(BlockerInputs(**inputs), operation)) == expected_codes


def test_server_blocker_replaces_the_control_loops_only_if_its_check_failed():
    inputs = BlockerInputs(
        control_blockers={"stale": "No arm readings.", "grasp": "No contact."},
        server_blockers={"stale": None, "grasp": "No part is loaded."},
    )
    assert compute_blockers(inputs) == {"stale": "No arm readings.", "grasp": "No part is loaded."}
