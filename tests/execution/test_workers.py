"""Where work runs, and whether it was interrupted, never changes a result."""

import os
import signal

import pytest
from cases import SMALL, run

import panelwise as pw
from panelwise.execution import forks, workers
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


@pytest.mark.parametrize("constant", ["_LARGE", "_WORTH_SPAWNING"], ids=["threads", "new processes"])
def test_two_jobs_give_the_same_result_where_forks_are_unsafe(monkeypatch, expected, constant):
    monkeypatch.setattr(forks, "are_safe", lambda: False)
    monkeypatch.setattr(workers, constant, 0)
    assert essence(run(SMALL, **OPTIONS, jobs=2)) == expected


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
