"""Progress, Ctrl-C and resuming: in a script, on a terminal, and in a Jupyter kernel."""

import json
import os
import pty
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from jupyter_client import KernelManager

import chaosweep

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(chaosweep.__file__).parent.parent)}


def interrupt(done, total):
    if done > 0:
        signal.raise_signal(signal.SIGINT)


def stop_soon(job, output=None):
    """Returns the number of points kept."""
    with pytest.raises(KeyboardInterrupt, match=r"stopped with \d+ of 10000000 points") as caught:
        chaosweep.run(job, output, progress=interrupt)
    return int(str(caught.value).split()[2])


def test_ctrl_c_keeps_the_work_beside_the_output(endless, cli):
    kept = stop_soon(endless, "out.h5")
    assert json.loads(cli("info", "out.h5", "--json").stdout)["points_done"] == kept > 0


def test_without_an_output_the_same_call_resumes_after_another_job(endless, growth, scratch, cli):
    stop_soon(endless)
    (parts,) = scratch.glob("*/*.parts")
    first = set(parts.iterdir())
    seen = []
    chaosweep.run(growth, progress=lambda *counts: seen.append(counts))
    assert seen[-1] == (2, 2)
    kept = stop_soon(endless)
    assert first < set(parts.iterdir())
    assert json.loads(cli("info", parts.with_suffix(""), "--json").stdout)["points_done"] == kept


def test_a_terminal_shows_a_bar_and_a_killed_python_leaves_no_program(endless):
    ours, theirs = pty.openpty()
    code = f"import chaosweep; chaosweep.run({endless!r}, 'out.h5')"
    with subprocess.Popen([sys.executable, "-c", code], stderr=theirs, env=ENVIRONMENT) as python:
        os.close(theirs)
        try:
            shown = b""
            while b"] 0% of 10000000 points" not in shown:
                shown += os.read(ours, 1000)
            child = int(Path(f"/proc/{python.pid}/task/{python.pid}/children").read_text())
            ended = os.pidfd_open(child)
        finally:
            python.kill()
    assert select.select([ended], [], [], 120)[0]
    os.close(ended)
    os.close(ours)


@pytest.fixture
def kernel(tmp_path):
    manager = KernelManager(transport="ipc", ip=str(tmp_path / "k"))
    manager.start_kernel(env=ENVIRONMENT | {"IPYTHONDIR": str(tmp_path)})
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(timeout=120)
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_notebook_shows_one_bar_and_survives_an_interrupt(kernel, endless, growth):
    manager, client = kernel
    bars = []

    def watch(message):
        if message["msg_type"].endswith("display_data"):
            bars.append((message["msg_type"], message["content"]["data"]))
            running = ["left" in data["text/plain"] for _, data in bars]
            if running[-1] and sum(running) == 1:
                manager.interrupt_kernel()

    code = f"import chaosweep; chaosweep.run({endless!r})"
    reply = client.execute_interactive(code, output_hook=watch, timeout=120, stop_on_error=False)[
        "content"
    ]
    assert reply["ename"] == "KeyboardInterrupt"
    assert "points kept" in reply["evalue"]
    assert [kind for kind, _ in bars] == ["display_data"] + ["update_display_data"] * (
        len(bars) - 1
    )
    assert bars[-1][1]["text/html"].startswith("<progress")
    assert bars[-1][1]["text/plain"].startswith("stopped after")

    code = f"assert chaosweep.run({growth!r}).status.size == 2"
    assert client.execute_interactive(code, timeout=120)["content"]["status"] == "ok"
