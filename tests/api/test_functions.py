"""The public functions, as someone at a Python prompt meets them."""

import doctest
import inspect
import re
import subprocess
import sys
import threading
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from cases import write_tidy

import panelwise as pw

FUNCTIONS = [each for name in pw.__all__ if inspect.isfunction(each := getattr(pw, name))]
METHODS = [getattr(pw.DiscoverResult, name) for name in ("predict", "validate", "plot", "save", "write_report")]
ESTIMATORS = [each for name in pw.__all__ if hasattr(each := getattr(pw, name), "fit")]
BRIEF = {"repeats": 1, "permutations": 0, "max_features": 3, "jobs": 1}


def name_of(each):
    return each.__qualname__


@pytest.mark.parametrize("function", FUNCTIONS + METHODS, ids=name_of)
def test_every_parameter_is_explicit_typed_and_described(function):
    described = re.findall(r"\w+", " ".join(re.findall(r"^(\*?[\w, ]+?)(?: : .*)?$", inspect.getdoc(function), re.M)))
    for name, parameter in inspect.signature(function).parameters.items():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert name == "self" or (parameter.annotation is not parameter.empty and name in described)


@pytest.mark.parametrize("public", FUNCTIONS + METHODS + ESTIMATORS, ids=name_of)
def test_every_example_runs(public, tmp_path, monkeypatch, without_report):
    examples = doctest.DocTestParser().get_examples(inspect.getdoc(public).partition("Examples\n--------\n")[2])
    assert examples
    if public in (pw.fetch, pw.read, pw.demo, pw.published):
        return  # These need the internet, a file or a minute. Their own tests run them.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pw, "discover", partial(pw.discover, repeats=1, permutations=0, jobs=1))
    monkeypatch.setattr(pw, "stratify", partial(pw.stratify, permutations=0, jobs=1))
    y = np.arange(80) % 2
    X = np.random.default_rng(0).normal(size=(80, 30)) + 1.5 * np.outer(y, np.arange(30) < 3)
    result = pw.discover(X[:60], y[:60], max_features=3, permutations=19 * (public is pw.Result.plot))
    if public.__name__ in ("load", "write_report"):
        result.save("run")
    names = {"pw": pw, "np": np, "X": X, "y": y, "result": result, public.__name__: public}
    for example in examples:
        if example.want:
            assert repr(eval(example.source, names)) == example.want.strip()
        else:
            exec(example.source, names)
    plt.close("all")


def test_a_message_names_a_keyword_in_python_and_a_flag_in_the_shell(world, tmp_path):
    path = write_tidy(tmp_path, *world.draw(0))
    with pytest.raises(pw.InputError, match="positive='ill' is not a level"):
        pw.discover(path, target="y", positive="ill")
    command = [sys.executable, "-m", "panelwise", "discover", path, "--target", "y", "--positive", "ill"]
    assert (
        "--positive ill is not a level" in subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stderr
    )


def test_slips_are_named(result):
    with pytest.raises(TypeError, match="Did you mean 'max_features'"):
        pw.discover("data.csv", max_feature=3)
    with pytest.raises(pw.InputError, match="`max_features=` must be a whole number"):
        pw.discover("data.csv", max_features="three")
    with pytest.raises(pw.InputError, match="first argument is a result"):
        pw.predict(pd.DataFrame(), result)


def test_only_verbose_prints(world, capfd):
    (X, samples), (new, outcomes) = world.draw(0), world.draw(1)
    result = pw.discover(X, samples["y"], **BRIEF)
    pw.compare(result, result.panel), result.validate(new, outcomes["y"])
    assert capfd.readouterr() == ("", "")
    result.predict(new, verbose=True)
    assert "scored 60 samples" in capfd.readouterr().out


def test_each_stage_reports_from_start_to_finish(world):
    (X, samples), events = world.draw(0), []
    pw.discover(X, samples["y"], progress=events.append, **BRIEF)
    stages = {event.stage for event in events}
    assert "Cross-validating" in stages
    for stage in stages:
        done, totals = zip(*((event.done, event.total) for event in events if event.stage == stage), strict=True)
        assert list(done) == sorted(done) and (done[0], done[-1]) == (0, totals[0])


def test_a_cancelled_run_goes_on_from_where_it_stopped(world, tmp_path, without_report):
    (X, samples), stop, events = world.draw(0), threading.Event(), []
    run = partial(pw.discover, X, samples["y"], **BRIEF)
    with pytest.raises(pw.Cancelled):
        run(out=tmp_path, cancel=stop, progress=lambda event: event.done >= 2 and stop.set())
    resumed = run(out=tmp_path, progress=events.append)
    assert events[0].done >= 2
    assert resumed.estimate == run().estimate
    with pytest.raises(pw.Cancelled):
        resumed.predict(X, cancel=stop)


def test_a_figure_is_drawn_on_the_given_axes_alone(result):
    figure, (left, right) = plt.subplots(1, 2)
    assert result.plot("roc", ax=left) is figure
    assert left.has_data() and not right.has_data()
    plt.close(figure)
    with pytest.raises(pw.InputError, match="It has 'roc'"):
        result.plot("rock")
