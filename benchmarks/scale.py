"""Time and peak memory of each command and task, from tiny to huge, with the defaults.

python benchmarks/scale.py [--python] [--jobs 1 2] [--shapes 100x10000 ...] [--commands ...] [--tasks ...]

A biobank: python benchmarks/scale.py --shapes 5000x3000 50000x3000 --commands discover --tasks binary survival --rare
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from simulate import World

import panelwise as pw

SHAPES = ["50x60", "100x10000", "1000x10000", "5000x3000", "100x100000", "72x330000"]
TASKS = ["binary", "multiclass", "regression", "survival"]
# The saved runs that predict, compare and report open come from discover.
COMMANDS = {"discover": TASKS, "published": TASKS[:3], "predict": TASKS} | dict.fromkeys(
    ("stratify", "compare", "report", "inspect"), TASKS[:1]
)


def ask(command, task, n, p, prevalence):
    """The features, the samples and the command's options."""
    # Markers weaken as the cohort grows, so that every shape has a signal and none is trivial.
    world = World(n=n, p=p, markers=8, effect=max(12 / np.sqrt(n), 0.4), task=task, prevalence=prevalence)
    X, samples = world.draw(0)
    samples["sex"] = np.array(["F", "M"])[np.arange(n) % 2]
    return X, samples, world.question() | {"stratify": {"by": "sex"}, "published": {"audit": False}}.get(command, {})


def memory(process):
    """Megabytes held by a process and its helpers, with the pages that they share counted once. Linux only."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            total += each.memory_full_info().pss
    return total / 2**20


def command_line(*words):
    """Seconds, and peak memory."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "panelwise", *map(str, words)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, memory(process))
        time.sleep(0.15)
    if process.returncode:
        raise SystemExit(f"panelwise {words[0]} failed")
    return f"{time.perf_counter() - start:.1f} s, {peak:,.0f} MB"


def by_command_line(command, task, X, samples, options, folder, jobs):
    files = folder / f"{task}.csv", folder / f"{task} samples.csv"
    if not files[0].exists():
        write(X, files[0])
        samples.to_csv(files[1], index_label="sample_id")
    data, saved = [files[0], "--samples", files[1]], folder / f"discover {task}"
    run = ["--out", folder / f"{command} {task}", "--overwrite", "--quiet", "--jobs", jobs]
    for name, value in options.items():
        run += [f"--no-{name}"] if value is False else [f"--{name}", value]
    words = {
        "inspect": data,
        "predict": [saved, *data, *run],
        "compare": [saved, folder / "discover regression", *run[:3]],
        "report": [saved],
    }
    return command_line(command, *words.get(command, [*data, *run]))


def by_python(command, task, X, samples, options, folder, jobs):
    saved = folder / f"discover {task}"
    options = options | {"samples": samples, "quiet": True, "jobs": jobs}
    calls = {
        "inspect": lambda: pw.read(X, samples=samples),
        "predict": lambda: pw.predict(saved, X, **options),
        "compare": lambda: pw.compare(saved, folder / "discover regression"),
        "report": lambda: pw.load(saved).write_report(saved),
    }
    start = time.perf_counter()
    result = calls[command]() if command in calls else getattr(pw, command)(X, **options)
    seconds = time.perf_counter() - start
    if command == "discover" and not saved.exists():
        result.save(saved)
    return f"{seconds:.2f} s"


def write(table, path):
    """A CSV file; pandas takes minutes to write a very wide one."""
    row = ",".join(["%s"] + ["%.4f"] * table.shape[1]) + "\n"
    with path.open("w") as file:
        file.write(",".join(["sample_id", *table.columns]) + "\n")
        file.writelines(
            row % (name, *values.tolist()) for name, values in zip(table.index, table.to_numpy(), strict=True)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", action="store_true", help="time the functions, on tables in memory")
    parser.add_argument("--jobs", nargs="+", type=int, default=[2], help="each is timed in turn")
    parser.add_argument("--rare", action="store_true", help="two classes at 1:50")
    parser.add_argument("--shapes", nargs="+", default=SHAPES)
    parser.add_argument("--commands", nargs="+", default=list(COMMANDS), choices=COMMANDS)
    parser.add_argument("--tasks", nargs="+", default=TASKS, choices=TASKS)
    chosen = parser.parse_args()
    timed = by_python if chosen.python else by_command_line
    if chosen.python:  # to load the libraries and kernels
        X, samples = World().draw(0)
        pw.discover(X, samples=samples, target="y", quiet=True, jobs=1)
    for shape in chosen.shapes:
        n, p = map(int, shape.split("x"))
        print(f"{shape}: memory budget {4 * 8 * n * p / 2**20 + 600:,.0f} MB")
        with tempfile.TemporaryDirectory() as folder:
            for command in chosen.commands:
                for task in filter(chosen.tasks.__contains__, COMMANDS[command]):
                    asked = ask(command, task, n, p, 1 / 51 if chosen.rare else 0.5)
                    costs = [timed(command, task, *asked, Path(folder), jobs) for jobs in chosen.jobs]
                    print(f"  {command:10} {task:11} {' | '.join(costs)}", flush=True)


if __name__ == "__main__":
    main()
