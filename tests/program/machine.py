"""Processes to interrupt, and namespaces in which a test has a network and mounts of its own."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from stored import records

# Only so that a test that hangs ends at all.
PATIENCE = 120


def lacks(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this machine lacks {what}")


def find(name):
    return shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin:/sbin") or lacks(name)


def wait_for(condition, pause=0.002):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return value


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}


def is_alive(pid):
    try:
        return status_of(pid)["State"][0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


def has_signal(pid, kind, number):
    """`kind` is SigCgt for a handler, and ShdPnd for a signal that waits."""
    return int(status_of(pid)[kind], 16) >> (number - 1) & 1


def pause(pid):
    os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: status_of(pid)["State"][0] in "TZ")


def journal_of(pid):
    """The journal that a process writes, once it has one."""
    for link in Path(f"/proc/{pid}/fd").glob("*"):
        try:
            if link.lstat().st_mode & 0o200 and link.readlink().suffix == ".journal":
                return link.readlink()
        except OSError:
            continue
    return None


def saved_by(pid, kind="is_tile"):
    """How many records of a kind a process has written."""
    with suppress(FileNotFoundError):
        if journal := journal_of(pid):
            return sum(getattr(record, kind) for record in records(journal))
    return 0


@contextmanager
def started(command, **options):
    """A process that does not outlive the block."""
    options.setdefault("stderr", subprocess.PIPE)
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process):
    """Its exit status and its messages."""
    messages = process.communicate(timeout=PATIENCE)[1]
    return process.returncode, messages


class Namespaces:
    """Nothing in them can reach the machine's network, and all in them ends with them."""

    def __init__(self, holder):
        self.holder = holder

    def enter(self, folder="/"):
        """The start of a command line that runs inside."""
        inside = [find("nsenter"), f"--target={self.holder}", "--net", "--mount", "--uts"]
        return [*inside, "env", f"--chdir={folder}"]

    def run(self, *command, folder="/", status=0, env=None):
        done = subprocess.run(
            [*self.enter(folder), *map(str, command)],
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def outside(self, path):
        """The name by which the test reaches a path inside."""
        return Path(f"/proc/{self.holder}/root{path}")

    def processes(self):
        """The command line of each process inside, by its id. This test has started them all."""
        own = Path(f"/proc/{self.holder}/ns/net").readlink()
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            try:
                if (folder / "ns/net").readlink() == own:
                    found[int(folder.name)] = (folder / "cmdline").read_text().split("\0")
            except OSError:
                continue
        return found


@contextmanager
def namespaces(within=None):
    """They begin with the mounts of the machine, or of those `within` which they are made."""
    unshare = [*(within.enter() if within else []), find("unshare"), "--net", "--mount", "--uts"]
    if subprocess.run([*unshare, "true"], capture_output=True, check=False).returncode != 0:
        lacks("the right to make network and mount namespaces")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with started([*unshare, "sh", "-c", "echo ready; exec cat"], **pipes) as holder:
        assert holder.stdout.readline() == "ready\n"
        inside = Namespaces(holder.pid)
        assert os.getpid() not in inside.processes()
        inside.run(find("ip"), "link", "set", "lo", "up")
        try:
            yield inside
        finally:
            for pid in inside.processes():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)


def open_mpi(inside):
    """The start of a command line that keeps Open MPI to one machine, and to the namespaces."""
    inside.run("mount", "-t", "tmpfs", "tmpfs", "/dev/shm")
    settings = {"pml": "ob1", "btl": "self,vader", "rmaps_base_oversubscribe": 1}
    root = ["OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"]
    # Open MPI leaks in modules that it has unloaded by the time that a suppression could name them.
    others = ["TMPDIR=/dev/shm", "ASAN_OPTIONS=detect_leaks=0"]
    return ["env", *others, *root, *(f"OMPI_MCA_{k}={v}" for k, v in settings.items())]
