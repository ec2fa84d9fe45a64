"""Shared file systems, imitated by file_systems.cpp, and what may lie at the output's path."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from jobs import pendulum, table, until
from machine import finish, pause, saved_by, wait_for
from stored import bits, parts

import chaosweep


@pytest.fixture
def on(program, sanitized):
    """The environment of a process whose files are on that file system."""
    if sanitized:
        pytest.skip("ASan must be the first library to load")
    library = program.parent.parent / "lib/libfile-systems.so"
    assert library.exists()
    return lambda name: {"LD_PRELOAD": str(library), "FILE_SYSTEM": name}


@pytest.mark.parametrize("name", ["BeeGFS", "NFS", "Lustre"])
def test_a_run_leaves_its_result_and_nothing_else(cli, sweep_of, on, name):
    sweep = sweep_of("bifurcation")
    cli("run", "job.toml", "--shard", "0/2", env=on(name))
    cli("run", "job.toml", env=on(name))
    assert sweep.is_right()


def test_python_reads_where_locks_are_refused(run_job, on):
    path = run_job(pendulum() + until(1))
    env = on("Lustre") | {"PYTHONPATH": str(Path(chaosweep.__file__).parents[1])}

    def python(code):
        command = [sys.executable, "-c", code, path]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    assert "lock" in python("import h5py, sys; h5py.File(sys.argv[1])").stderr
    done = python(
        "import chaosweep, sys; data = chaosweep.open(sys.argv[1]);"
        "print(data.status.values, bool(chaosweep.verify(data)))"
    )
    assert done.stdout == "0 True\n", done.stderr


def test_a_file_that_appears_during_the_run_is_kept_and_so_is_the_work(cli, start, sweep_of):
    sweep = sweep_of("long bifurcation")
    with start("run", "job.toml", "--threads=1") as run:
        wait_for(lambda: saved_by(run.pid))
        pause(run.pid)
        sweep.result.write_text("my notes")
        run.send_signal(signal.SIGCONT)
        status, messages = finish(run)
    assert (status, sweep.result.read_text()) == (2, "my notes")
    assert "move it away" in messages
    sweep.result.unlink()
    cli("merge", "job.h5")
    assert sweep.is_right()


def test_a_link_is_written_through(cli, sweep_of, tmp_path):
    sweep = sweep_of("bifurcation")
    (tmp_path / "scratch").mkdir()
    for name in ("job.h5", "job.png"):
        (tmp_path / name).symlink_to(f"scratch/{name}")
    cli("run", "job.toml")
    cli("run", "job.toml", "--force", "--plot")
    assert sweep.result.is_symlink()
    assert sorted(path.name for path in tmp_path.glob("scratch/*")) == ["job.h5", "job.png"]
    assert bits(tmp_path / "scratch/job.h5") == sweep.expected
    assert not parts(sweep.result).exists()


@pytest.mark.parametrize("command", [["run"], ["compare"], ["submit", "--shards=2", "--dry-run"]])
def test_no_input_is_replaced_even_with_force(cli, tmp_path, command):
    inputs = {"starts.csv": "phi\n1\n2\n", "base.toml": pendulum()}
    job = table("model", file="base.toml") + table("points", file="starts.csv") + until(1)
    for name, text in (inputs | {"job.toml": job}).items():
        (tmp_path / name).write_text(text)
    for name, text in inputs.items():
        done = cli(*command, "job.toml", "-o", name, "--force", status=2)
        assert "a file that the job reads" in done.stderr
        assert (tmp_path / name).read_text() == text
