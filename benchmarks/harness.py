"""What the benchmarks share: corpora, timing beside a peer, memory, and the rows of the table."""

import json
import lzma
import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil


class Row(NamedTuple):
    """One line of the table. `ours` and `theirs` are in `unit`, and less is better."""

    job: str
    peer: str
    ours: float
    theirs: float
    target: str = ""
    unit: str = "s"


class Run(NamedTuple):
    """What a whole process took."""

    seconds: float
    megabytes: float  # at the peak


class Skipped(Exception):
    """The benchmark cannot run here, for the reason given."""


def corpus_path(name):
    folder = os.environ.get("TERMSIEVE_CORPORA")
    path = Path(folder or "", f"{name}.jsonl.xz")
    if not folder or not path.exists():
        raise Skipped(f"needs {name}.jsonl.xz: set TERMSIEVE_CORPORA to the folder of the corpora")
    return path


@cache
def corpus(name, split=None):
    """The texts and labels of a real corpus, or of its "train" or "test" part."""
    with lzma.open(corpus_path(name), "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if split in (None, row.get("split"))]
    return [row["text"] for row in rows], [row.get("label", row.get("labels")) for row in rows]


def seconds(job, budget=2.0, enough=30.0):
    """The best time of as many runs as fit in the budget.

    The first run may compile or load, so it is outside the budget. If it takes over `enough` seconds, it stands alone.
    """
    times = []
    while len(times) < 2 or (sum(times[1:]) < budget and len(times) < 2000):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
        if times[0] > enough:
            break
    return min(times)


def peer_seconds(job, budget=1.0):
    """`seconds` for a job that compiles nothing."""
    return seconds(job, budget, enough=8.0)


def against_fastest(job, ours, times, target=""):
    """The row for the fastest of several peers. `times` holds their seconds by name."""
    peer = min(times, key=times.get)
    return Row(job, peer, ours, times[peer], target)


def peer_python():
    """Another Python, if TERMSIEVE_PEER_PYTHON names one, with scikit-learn, pandas, polars, psutil and rjieba."""
    return os.environ.get("TERMSIEVE_PEER_PYTHON")


@cache
def peer_python_name():
    """Such as "scikit-learn 1.10.0 on Python 3.13", or None."""
    if not peer_python():
        return None
    return _printed_by_peer_python(
        "import sys, sklearn; print('scikit-learn %s on Python %d.%d' % (sklearn.__version__, *sys.version_info[:2]))"
    )


def seconds_on_peer_python(prepare, *arguments):
    """The time of the job that `prepare(*arguments)` returns. The arguments are plain values."""
    job = f"{prepare.__module__}.{prepare.__name__}(*{arguments!r})"
    return float(_printed_by_peer_python(f"import harness, {prepare.__module__}; print(harness.peer_seconds({job}))"))


def _printed_by_peer_python(code):
    run = subprocess.run([peer_python(), "-c", code], cwd=Path(__file__).parent, capture_output=True, text=True)
    if run.returncode:
        raise RuntimeError(run.stderr)
    return run.stdout.strip()


def race(job, peer, ours, theirs, target=""):
    """Time two functions, one after the other."""
    return Row(job, peer, seconds(ours), seconds(theirs), target)


def peak_megabytes(process, interval=0.001):
    """The most memory that a running process takes before it ends."""
    watched = psutil.Process(process.pid)
    peak = 0
    with suppress(psutil.Error):
        while watched.status() != psutil.STATUS_ZOMBIE:
            peak = max(peak, watched.memory_info().rss)
            time.sleep(interval)
    return peak / 1e6


def added_megabytes(prepare, *arguments):
    """The peak memory of a job above what was there before it, in a fresh process.

    `prepare(*arguments)` loads the input, warms up on a little of it, and returns the job.
    """
    context = multiprocessing.get_context("spawn")
    here, there = context.Pipe()
    process = context.Process(target=_run_prepared, args=(there, prepare, arguments))
    process.start()
    there.close()
    before = here.recv()
    peak = peak_megabytes(process)
    process.join()
    if process.exitcode:
        raise RuntimeError(f"{prepare.__name__} failed")
    return peak - before


def _run_prepared(connection, prepare, arguments):
    job = prepare(*arguments)
    connection.send(psutil.Process().memory_info().rss / 1e6)
    job()


def run_program(*arguments, python=None):
    """Run this Python, or another, with some arguments."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [python or sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    peak = peak_megabytes(process, interval=0.01)
    errors = process.communicate()[1]
    if process.returncode:
        raise RuntimeError(errors.decode(errors="replace"))
    return Run(time.perf_counter() - start, peak)
