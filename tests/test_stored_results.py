"""Results files: those that version 0.1.0 wrote, those saved again or damaged, and writes that fail."""

import csv
import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from rbalign import InputError, read_graph
from rbalign.experiments import table
from rbalign.experiments.sweep import grid, sweep
from rbalign.experiments.trials import Instance, Trial
from rbalign.graphs.atomic import atomic_write
from rbalign.graphs.pairs import read_pairs

STORED = Path(__file__).parent / "data" / "version_0_1_0"
SWEEP = (STORED / "sweep.csv").read_bytes()
FRAME = pd.read_csv(STORED / "sweep.csv")
METHODS = ["toy_aligners:by_degree,keep=0.5", "toy_aligners:refuses"]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path(__file__).parent)])
    return tmp_path / "sweep.csv"


def run(path, repeats=2):
    return sweep(METHODS, grid(["erdos-renyi", "grid"], [36], [3], [0.95], repeats=repeats), path)


def stored():
    return repr(table.read_trials(STORED / "sweep.csv"))  # as text, where NaN equals NaN


def test_a_stored_sweep_opens_whole_and_nothing_is_run_again(path):
    path.write_bytes(SWEEP)
    trials = run(path)
    pair = Instance("erdos-renyi", 36, 3, 0.95)
    assert trials[0] == Trial(METHODS[0], pair, 0.0833333, 0.166667, 0.25, 0.916667, 0.000328165)
    assert [trial.refused for trial in trials] == ["", "too large, by far"] * 4
    assert path.read_bytes() == SWEEP


def test_stored_matches_open_whole():
    graph = read_graph(STORED / "graph.csv")
    pairs = read_pairs(STORED / "matches.csv", graph, graph)
    assert pairs.partners(8).tolist() == list(range(8)) and pairs.confidence.tolist() == [0.5] * 8


@pytest.mark.parametrize(
    "content",
    [
        SWEEP + b"\n",
        SWEEP + b" \r\n,,,,,,,,,,,,,\n",
        SWEEP.replace(b"\n", b"\n\n"),
        SWEEP.rstrip(),
        b"\xef\xbb\xbf" + SWEEP.replace(b"\n", b"\r\n"),
        SWEEP.replace(b"\n", b"\r"),
        FRAME.to_csv(index=False, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC).encode(),
        FRAME.to_csv(sep=";", decimal=",", index=False).encode(),
        FRAME.iloc[:, ::-1].assign(remark="seen").rename(columns=str.title).to_csv(sep="\t").encode(),
    ],
    ids=["blank", "empty cells", "spaced", "no line end", "Excel", "CR", "R", "semicolons", "other columns"],
)
def test_a_sweep_that_was_saved_again_resumes(path, content):
    path.write_bytes(content)
    assert repr(table.read_trials(path)) == stored()
    run(path, repeats=3)
    trials = table.read_trials(path)
    assert len(trials) == 12 and repr(trials[:8]) == stored() and path.read_bytes().startswith(content)


def test_a_kill_at_any_byte_loses_only_the_line_being_written(path):
    whole = table.read_trials(STORED / "sweep.csv")
    for size in range(SWEEP.index(b"grid")):
        path.write_bytes(SWEEP[:size])
        kept = table.resume(path)
        assert repr(kept) == repr(whole[: max(SWEEP[: size + 1].count(b"\n") - 1, 0)])
        assert path.read_bytes().splitlines(True) == SWEEP.splitlines(True)[: len(kept) + 1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'by far"', b"by far", "line 3: a quote"),
        (b"0.000328165,", b'0.000328165,"', "line 2: a quote"),
        (b"refuses", b'refuses"', "line 3: a quote"),
        (b",36,", b",many,", "line 2: n must be an integer, got 'many'"),
        (b"0.25", b"0,25", "line 2: expected 14 cells"),
        (SWEEP, SWEEP + b"my note", "line 10: expected 14 cells, got 'my note'"),
    ],
    ids=range(6),
)
def test_a_damaged_line_is_named_and_the_file_is_left_alone(path, old, new, message):
    path.write_bytes(damaged := SWEEP.replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        run(path)
    assert path.read_bytes() == damaged


def test_what_is_asked_twice_is_run_once(path):
    pairs = [Instance("erdos-renyi", 36, 3, 0.95)] * 2
    for _ in range(2):
        sweep([METHODS[0], METHODS[0] + "\n"], pairs, path)
    assert len(table.read_trials(path)) == 1


def test_a_reason_for_refusal_is_no_formula(path):
    table.resume(path)
    table.append(path, Trial("m", Instance("grid", 36, 3, 1), refused="=1+1"))
    assert path.read_text().endswith(",'=1+1\n") and table.read_trials(path)[0].refused == "=1+1"


def python(folder, program):
    start = "import os, resource, signal\nfrom rbalign.graphs.atomic import atomic_write\n"
    return subprocess.run([sys.executable, "-c", start + program], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("kill", [signal.SIGTERM, signal.SIGHUP])
def test_a_kill_during_writes_leaves_the_old_file_and_no_draft(tmp_path, kill):
    (tmp_path / "a").write_text("old")
    program = f"signal.signal({kill}, signal.SIG_DFL)\nwith atomic_write('a'), atomic_write('b'): "
    assert python(tmp_path, program + f"os.kill(os.getpid(), {kill})").returncode == -kill
    assert [(entry.name, entry.read_text()) for entry in tmp_path.iterdir()] == [("a", "old")]


def test_signals_are_left_as_they_were(path):
    before = signal.getsignal(signal.SIGTERM)
    with atomic_write(path) as file:
        file.write("new")
    assert signal.getsignal(signal.SIGTERM) == before and path.read_text() == "new"


def test_the_file_that_outgrew_the_disk_is_the_one_named(tmp_path):
    program = "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    ended = python(tmp_path, program + "with atomic_write('a') as a, atomic_write('b'): a.write('x' * 10**6)")
    assert ended.stderr.endswith("File too large: 'a'\n") and not list(tmp_path.iterdir())


def test_other_failures_name_the_file_too(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for output in path, path / "no folder.csv":
        with pytest.raises(OSError) as failure, atomic_write(output):
            pass
        assert failure.value.filename == str(output)
    with pytest.raises(OSError, match=r"No space left on device: .*sweep\.csv"):
        run(path)
