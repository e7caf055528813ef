"""Helper processes share the work, and lose none of it."""

import os
import sys
from functools import partial

import pytest
from errands import added, dying, failing

from panelwise.evaluation import processes

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
pytestmark = pytest.mark.parametrize("start", [pytest.param(processes.forked, marks=on_linux), processes.spawned])


def results(start, tasks):
    with start(2, 100) as helpers:
        for started in helpers.started:
            started.result()
        return list(helpers.map(tasks))


def test_each_task_is_done_once_and_the_work_is_shared(start):
    sums, pids = zip(*results(start, [partial(added, number) for number in range(60)]), strict=True)
    assert sorted(sums) == list(range(100, 160))
    assert os.getpid() in pids and len(set(pids)) > 1


def test_a_killed_helper_loses_nothing(start):
    found = results(start, [partial(dying, os.getpid(), number) for number in range(30)])
    assert sorted(total for total, _ in found) == list(range(100, 130))


def test_a_helpers_error_reaches_the_caller(start):
    with pytest.raises(ValueError, match="from a helper"):
        results(start, [partial(failing, os.getpid())] * 20)
