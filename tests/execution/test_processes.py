"""Helper processes share the work, and lose none of it."""

import multiprocessing
import os
import sys
import time
from functools import partial

import pytest
from errands import added, dying, failing

from panelwise.execution import forks
from panelwise.execution.processes import Processes

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def forked(tasks, first=lambda: None):
    with forks.Forks(2, 100) as helpers:
        return list(helpers.map(tasks, first))


def spawned(tasks):
    processes = Processes(2, 100)
    for started in processes.started:
        started.result()
    return list(processes.map(tasks))


both_kinds = pytest.mark.parametrize("results", [pytest.param(forked, marks=on_linux), spawned])


@both_kinds
def test_each_task_is_done_once_and_the_work_is_shared(results):
    sums, pids = zip(*results([partial(added, number) for number in range(60)]), strict=True)
    assert sorted(sums) == list(range(100, 160))
    assert len(set(pids)) > 1


@both_kinds
def test_a_killed_helper_loses_nothing(results):
    found = results([partial(dying, os.getpid(), number) for number in range(30)])
    assert sorted(total for total, _ in found) == list(range(100, 130))


@both_kinds
def test_an_error_in_one_task_reaches_the_caller(results):
    with pytest.raises(ValueError, match="task 2"):
        results([partial(failing, number) for number in range(20)])


@on_linux
def test_forks_that_end_halfway_through_a_large_result_hang_nothing():
    tasks, others = [lambda _: bytes(300_000)] * 8, set(multiprocessing.active_children())

    def kill():
        time.sleep(0.2)  # by now they wait on full pipes
        for child in set(multiprocessing.active_children()) - others:
            child.kill()

    def interrupt():
        time.sleep(0.2)
        raise KeyboardInterrupt

    assert forked(tasks, kill) == [bytes(300_000)] * 8
    with pytest.raises(KeyboardInterrupt):
        forked(tasks, interrupt)
    assert set(multiprocessing.active_children()) <= others


@on_linux
def test_forks_never_mix_up_one_list_of_tasks_with_the_next():
    with forks.Forks(3, 100) as helpers:
        for start in range(200):
            tasks = [partial(max, number) for number in range(100 + start, 107 + start)]
            assert sorted(helpers.map(tasks)) == list(range(100 + start, 107 + start))


@on_linux
def test_any_number_of_tasks_is_done_though_no_fork_can_start(monkeypatch):
    def refuse():
        raise BlockingIOError

    tasks = [lambda _, number=number: number for number in range(5000)]
    assert sorted(forked(tasks)) == list(range(5000))
    monkeypatch.setattr(os, "fork", refuse)
    assert forked(tasks) == list(range(5000))
