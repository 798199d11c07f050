"""The `JOB_KINDS` table."""

from pkgutil import resolve_name
from typing import get_args

import pytest

from sim_trainer.jobs.kinds import JOB_KINDS, JobKindName


@pytest.mark.parametrize("name", get_args(JobKindName))
def test_each_kind_has_a_runner_and_settings_that_name_its_inputs(name):
    kind = JOB_KINDS[name]
    assert callable(resolve_name(kind.runner))
    assert kind.needs_policy == ("policy" in kind.config_class.model_fields)
    assert kind.needs_teacher == ("teacher_of" in kind.config_class.model_fields)
