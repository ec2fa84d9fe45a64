"""`submit`, under a real Slurm of one node on a network of its own."""

import os
import platform
import shlex
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from machine import (
    find,
    finish,
    has_signal,
    namespaces,
    open_mpi,
    pause,
    saved_by,
    started,
    wait_for,
)
from stored import bits, parts

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=localhost Default=YES State=UP
"""
HOSTILE = "a b 'c' \"d\" $(touch pwned) `touch pwned` $HOME %j;*"
NO_COMPILER = "--export=ALL,CHAOSWEEP_CXX=no-such-compiler"


class Slurm:
    def __init__(self, inside, program, folder):
        self.inside, self.program = inside, program
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}

    def run(self, *command, **options):
        return self.inside.run(*command, env=self.env, **options)

    def submit(self, job, *arguments, **options):
        return self.run(self.program, "submit", job.name, *arguments, folder=job.parent, **options)

    def wait_until_empty(self):
        wait_for(lambda: not self.run("squeue", "--noheader").stdout, pause=0.2)

    def catch(self, shards):
        """Pauses each of these tasks once it has saved a tile, and returns their processes."""
        started, caught = {}, {}

        def look():
            if len(started) < len(shards):
                for pid, words in self.inside.processes().items():
                    started.update({shard: pid for shard in shards if shard in words})
            for shard, pid in started.items():
                if shard not in caught and saved_by(pid):
                    pause(pid)
                    caught[shard] = pid
            return len(caught) == len(shards)

        wait_for(look, pause=0.005)
        return caught


@pytest.fixture(scope="module")
def slurm(program):
    munged, slurmctld, slurmd, _ = map(find, ["munged", "slurmctld", "slurmd", "sbatch"])
    with ExitStack() as stack:
        # The path of a socket must be short.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        inside = stack.enter_context(namespaces())
        # Without a second address, getaddrinfo finds none.
        inside.run(find("ip"), "address", "add", "127.0.0.2/8", "dev", "lo")
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        cluster = Slurm(inside, program, folder)
        log = stack.enter_context((folder / "daemons.log").open("w"))

        def serve(*command):
            options = {"env": os.environ | cluster.env, "stdout": log, "stderr": log}
            return stack.enter_context(started([*inside.enter(), *command], **options))

        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        daemons = [serve(munged, "--foreground", "--force", f"-S{folder}/munge.socket", *files)]

        def until(condition):
            assert all(d.poll() is None for d in daemons), (folder / "daemons.log").read_text()
            return condition()

        wait_for(lambda: until((folder / "munge.socket").exists))
        daemons += [serve(slurmctld, "-D"), serve(slurmd, "-D", "-N", "localhost")]
        state = ["sinfo", "--noheader", "--format=%T"]
        wait_for(lambda: until(lambda: cluster.run(*state, status=None).stdout == "idle\n"), 0.2)
        yield cluster


def ids_in(done):
    return [line.split()[2].rstrip(":") for line in done.stdout.splitlines()]


def test_tasks_that_are_cancelled_and_requeued_lose_nothing(slurm, long_sweep, tmp_path):
    (tmp_path / HOSTILE).mkdir()
    result = tmp_path / HOSTILE / f"{HOSTILE}.h5"
    logs = Path(f"{result}.slurm")
    command = [long_sweep.job, "--shards", 3, "-o", result, "--", "-c", 1, "--time=60", NO_COMPILER]
    array, _ = ids_in(slurm.submit(*command))
    text = long_sweep.job.read_text()
    long_sweep.job.write_text("The job is frozen, so this does no harm.")

    tasks = slurm.catch(["0/3", "1/3", "2/3"])
    slurm.run("scancel", f"{array}_0")
    slurm.run("scontrol", "requeue", f"{array}_1")
    # As Slurm does a minute before the time limit. The last task has the id of the whole array.
    slurm.run("scancel", "--batch", "--signal=USR1", f"{array}_2")
    wait_for(lambda: has_signal(tasks["2/3"], "ShdPnd", signal.SIGUSR1))
    os.kill(tasks["2/3"], signal.SIGCONT)
    slurm.wait_until_empty()
    assert "requeueing" in (logs / "shard-2.log").read_text()
    for shard in (1, 2):
        assert "of them resumed" in (logs / f"shard-{shard}.log").read_text()
    assert "missing: --array=0\n" in (logs / "merge.log").read_text()
    assert not result.exists()

    long_sweep.job.write_text(text)
    assert "shard tasks 0\n" in slurm.submit(*command).stdout
    slurm.wait_until_empty()
    assert bits(result) == long_sweep.expected
    assert not parts(result).exists()
    assert "already holds" in slurm.submit(*command).stderr
    for log in logs.glob("*.log"):
        assert "compiler" not in log.read_text()
    assert "(1 thread" in (logs / "shard-0.log").read_text()
    assert list(tmp_path.rglob("pwned")) == []


def test_a_survey_comes_first_and_what_is_queued_is_not_submitted_twice(slurm, cli, sweep_of):
    sweep = sweep_of("slices")
    # A backslash turns off Slurm's patterns in the name of a log.
    output = ["-o", "back\\slash.h5"]
    first = slurm.submit(sweep.job, "--shards", 3, *output, "--", "--hold")
    assert "survey tasks 0-2" in first.stdout
    survey, array, merge = ids_in(first)
    assert "0.0%" in cli("info", output[1]).stdout
    other = ["--shards", 3, *output, "--set", "parameters.q=0.9", "--force"]
    assert f"scancel {survey} {array}" in slurm.submit(sweep.job, *other, status=2).stderr

    slurm.run("scancel", f"{array}_1", merge)
    second = slurm.submit(sweep.job, "--shards", 3, *output)
    assert [line.partition(": ")[2] for line in second.stdout.splitlines()] == [
        "shard tasks 1",
        "merge",
    ]
    slurm.run("scontrol", "release", f"{survey},{array}_0,{array}_2")
    slurm.wait_until_empty()
    assert bits(sweep.job.parent / output[1]) == sweep.expected
    log = (sweep.job.parent / f"{output[1]}.slurm/survey.log").read_text()
    assert log.count("prepared 8 slices") == 3


@pytest.mark.usefixtures("mpi_program")
def test_the_commands_of_the_manual_work(slurm, manual, tmp_path):
    slurm.run(*open_mpi(slurm.inside), *manual("cluster.md"), folder=tmp_path)
    slurm.wait_until_empty()
    assert bits(tmp_path / "bifurcation.h5") == bits(tmp_path / "ranks.h5")


def test_options_that_sbatch_refuses_leave_no_run_behind(slurm, sweep_of):
    sweep = sweep_of("bifurcation")
    done = slurm.submit(sweep.job, "--shards", 2, "--", "--partition=nowhere", status=1)
    assert "invalid partition" in done.stderr
    assert not parts(sweep.result).exists()


@pytest.mark.usefixtures("emulable")
def test_the_stored_kernels_serve_every_cpu(slurm, program, sweep_of, tmp_path):
    if platform.machine() != "x86_64":
        pytest.skip("the emulated CPUs are x86")
    sweep = sweep_of("bifurcation")
    slurm.run("scancel", *ids_in(slurm.submit(sweep.job, "--shards", 2, "--", "--hold")))
    folder = Path(f"{sweep.result}.slurm")
    names = sorted(path.name.partition("-")[0] for path in folder.glob("kernels/*"))
    assert names == ["avx2", "avx512", "scalar", "scalar"]
    env = os.environ | {"CHAOSWEEP_CACHE": str(folder), "CHAOSWEEP_CXX": "no-such-compiler"}
    for cpu in ("Nehalem", "Haswell"):
        # A shard past the last tile loads its kernel, and computes nothing.
        task = [program, "run", folder / "job.toml", "-o", sweep.result, "--shard", "999/1000"]
        with started([find("qemu-x86_64"), "-cpu", cpu, *task], env=env) as process:
            status, messages = finish(process)
        assert status == 0
        assert "compiler" not in messages


def test_a_dry_run_changes_nothing_and_prints_scripts_that_do_the_work(cli, sweep_of, tmp_path):
    sweep = sweep_of("bifurcation")
    result = tmp_path / f"{HOSTILE}\n\\.h5"
    cli("run", "job.toml", "-o", result, "--shard", "1/3")
    before = sorted(tmp_path.rglob("*"))
    printed = cli("submit", "job.toml", "--shards", 3, "-o", result, "--dry-run", "--", HOSTILE)
    assert sorted(tmp_path.rglob("*")) == before

    (shard, array), (merge, after) = (
        block.partition(" <==\n")[2].split("\n$ ") for block in printed.stdout.split("==> ")[1:]
    )
    assert {HOSTILE, "--array=0,2"} <= set(shlex.split(array))
    assert "--dependency=afterany:" in after
    Path(f"{result}.slurm").mkdir()
    shutil.copy(sweep.job, f"{result}.slurm")
    for script, task in [(shard, "0"), (shard, "2"), (merge, "")]:
        env = os.environ | {"SLURM_ARRAY_TASK_ID": task}
        subprocess.run(["sh", "-c", script], cwd=tmp_path, env=env, check=True)
    assert bits(result) == sweep.expected
    assert not (tmp_path / "pwned").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--shards", 0], 2, "--shards must be"),
        (["--shards", 2, "--", "--array=0-9"], 2, "leave out `--array=0-9`"),
        (["--shards", 2], 1, "needs Slurm"),
    ],
)
def test_what_cannot_be_submitted_is_refused_with_the_cause(
    cli, sweep_of, arguments, status, words
):
    sweep_of("bifurcation")
    assert words in cli("submit", "job.toml", *arguments, status=status, env={"PATH": ""}).stderr
