"""Where work runs, and whether it was interrupted, never changes a result."""

import os
import signal
import threading

import pytest
from cases import SMALL, run
from threadpoolctl import threadpool_info, threadpool_limits

import panelwise as pw
from panelwise.execution import workers
from panelwise.spelling import option
from panelwise.validation import estimate

OPTIONS = {"permutations": 39, "repeats": 2}


def essence(result):
    return [
        result.estimate,
        result.p_value,
        *(result.tables[name].to_csv() for name in ("panel", "sweep", "predictions")),
    ]


@pytest.fixture(scope="module")
def expected():
    return essence(run(SMALL, **OPTIONS))


@pytest.mark.parametrize("jobs", [2, 5])
def test_any_number_of_jobs_gives_the_same_result(expected, jobs):
    assert essence(run(SMALL, **OPTIONS, jobs=jobs)) == expected


def test_units_run_side_by_side_and_come_back_in_order():
    def meet(barrier, unit):
        barrier.wait(timeout=60)
        return unit, option("max_features")

    with workers.Workers(3) as pool:
        assert pool.map(meet, threading.Barrier(3), range(9), "") == [(unit, "--max-features") for unit in range(9)]


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_in_a_unit_or_in_work_that_was_put_off_reaches_the_caller(jobs):
    with workers.Workers(jobs) as pool:
        with pytest.raises(ZeroDivisionError):
            pool.map(divmod, 1, [3, 2, 1, 0], "")
        pool.meanwhile(int, "seven")
        with pytest.raises(ValueError, match="seven"):
            pool.map(divmod, 1, [3, 2, 1], "")


@pytest.mark.parametrize("jobs", [1, 2])
def test_cancelling_leaves_the_other_units_undone(jobs):
    cancel, released, begun = threading.Event(), threading.Event(), []

    def work(_, unit):
        begun.append(unit)
        released.wait(60) if unit else cancel.set()

    with pytest.raises(pw.Cancelled), workers.Workers(jobs, cancel=cancel) as pool:
        pool.map(work, None, range(50), "")
    released.set()
    assert len(begun) < 10


def test_runs_that_overlap_keep_to_one_thread_and_then_restore_the_users_setting():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    for stray in set(threading.enumerate()) - {threading.current_thread()}:
        stray.join(0.1)  # the last units of a cancelled run
    with threadpool_limits(2):
        users, first, second = threads(), workers.Workers().__enter__(), workers.Workers().__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == users


def test_an_interrupted_run_goes_on_from_its_finished_folds(monkeypatch, tmp_path, expected, without_report):
    folds, original = [], estimate.fit_baselines

    def interrupt(event):
        if event.done == 13:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(SMALL, **OPTIONS, out=tmp_path, progress=interrupt)
    assert not (tmp_path / "result.json").exists()
    next((tmp_path / ".checkpoints").iterdir()).write_bytes(b"PK cut short")

    monkeypatch.setattr(estimate, "fit_baselines", lambda *given: folds.append(1) or original(*given))
    resumed = run(SMALL, **OPTIONS, out=tmp_path)
    assert essence(resumed) == expected
    assert len(folds) == resumed.design.folds * resumed.design.repeats - 13 + 1
    assert not (tmp_path / ".checkpoints").exists()


def test_ctrl_c_that_a_kernel_wrapped_is_still_ctrl_c():
    outer, inner = SystemError(), SystemError()
    outer.__cause__, inner.__cause__ = inner, KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt), workers.Workers():
        raise outer
    with pytest.raises(SystemError), workers.Workers():
        raise SystemError


def test_other_data_never_reuse_a_checkpoint(monkeypatch, tmp_path, expected):
    monkeypatch.setattr(pw.Result, "save", lambda *_, **__: None)
    run(SMALL, seed=1, **OPTIONS, out=tmp_path)
    assert any((tmp_path / ".checkpoints").iterdir())
    assert essence(run(SMALL, **OPTIONS, out=tmp_path)) == expected


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_gives_the_same_result_though_a_worker_is_killed(monkeypatch, expected):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster) as client:
        pids = list(client.run(os.getpid).values())

        def kill(event):
            if event.done == 5 and len(pids) == 2:
                os.kill(pids.pop(), signal.SIGKILL)

        assert essence(run(SMALL, **OPTIONS, scheduler=cluster.scheduler_address, progress=kill)) == expected
        assert len(pids) == 1
        assert essence(run(SMALL, **OPTIONS, scheduler=client)) == expected


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as empty:
        yield empty


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_without_workers_is_reported_and_not_waited_for(cluster, expected):
    with pytest.warns(UserWarning, match="no workers"):
        assert essence(run(SMALL, **OPTIONS, scheduler=cluster.scheduler_address)) == expected


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("import panelwise; panelwise.__version__ = '0.1.0'", r"has panelwise 0\.1\.0 on 'tcp"),
        ("import sys; sys.modules['panelwise'] = None", "has no panelwise on 'tcp"),
    ],
)
def test_workers_without_this_version_are_named(cluster, change, message):
    cluster.scale(1)
    with cluster.get_client() as client:
        client.wait_for_workers(1)
        client.run(exec, change, {})
        with pytest.raises(pw.InputError, match=message):
            run(SMALL, scheduler=client)


@pytest.mark.filterwarnings("ignore")
def test_a_scheduler_that_goes_away_is_reported(cluster):
    with pytest.raises(pw.InputError, match="connection to the Dask cluster was lost"):
        run(SMALL, **OPTIONS, scheduler=cluster.scheduler_address, progress=lambda at: at.done == 2 and cluster.close())
