"""Three hosts on one bridge, each with its own name, kernel cache and instruction set."""

import os
import platform
import signal
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from machine import find, finish, namespaces, open_mpi, pause, saved_by, started, wait_for
from slurm import serving
from stored import bits, journals

pytestmark = pytest.mark.thorough

NAMES = ["alpha", "beta", "gamma"]
THREE_NODES = """
SlurmctldHost=head
SlurmdTimeout=6
MessageTimeout=3
NodeName=alpha,beta,gamma CPUs=1
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def instruction_sets():
    """One for each host. They differ as far as this CPU allows."""
    if platform.machine() != "x86_64":
        return ["scalar", "neon", "neon"]
    return [
        "scalar",
        "avx2",
        "avx512" if "avx512vl" in Path("/proc/cpuinfo").read_text() else "avx2",
    ]


def connect(head, host, name, number):
    ip = find("ip")
    head.run(ip, "link", "add", name, "type", "veth", "peer", "name", "eth0", "netns", host.holder)
    head.run(ip, "link", "set", name, "master", "switch", "up")
    host.run(ip, "address", "add", f"10.0.0.{number}/24", "dev", "eth0")
    host.run(ip, "link", "set", "eth0", "up")
    host.run("hostname", name)


def give_instruction_set(host, local, program, isa):
    """On this host the program's path leads to a script, which runs it with that set."""
    real, script = local / program.name, local / f"{program.name}.sh"
    host.outside(real).touch()
    host.outside(script).write_text(
        f'#!/bin/sh\n[ "$1" = run ] && set -- "$@" --isa {isa}\nexec {real} "$@"\n'
    )
    host.outside(script).chmod(0o755)
    host.run("mount", "--bind", program, real)
    host.run("mount", "--bind", script, program)


@pytest.fixture
def cluster(program, mpi_program, tmp_path):
    addresses = (f"10.0.0.{number} {name}\n" for number, name in enumerate(["head", *NAMES], 1))
    (tmp_path / "hosts").write_text("127.0.0.1 localhost\n" + "".join(addresses))
    with ExitStack() as stack:
        head = stack.enter_context(namespaces())
        head.run("mount", "--bind", tmp_path / "hosts", "/etc/hosts")
        head.run("hostname", "head")
        head.run(find("ip"), "link", "add", "switch", "up", "type", "bridge")
        head.run(find("ip"), "address", "add", "10.0.0.1/24", "dev", "switch")
        nodes = {name: stack.enter_context(namespaces(head)) for name in NAMES}
        for number, (name, node) in enumerate(nodes.items(), 2):
            connect(head, node, name, number)
        slurm = stack.enter_context(serving(program, head, nodes, THREE_NODES))
        for node, isa in zip(nodes.values(), instruction_sets(), strict=True):
            for each in (program, mpi_program):
                give_instruction_set(node, slurm.local, each, isa)
        yield slurm


def cut_off(cluster, name):
    """The host loses its network with no warning, and with it the shared folder and its work."""
    cluster.inside.run(find("ip"), "link", "set", name, "down")
    for pid in cluster.nodes[name].processes().keys() - {cluster.nodes[name].holder}:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def test_shards_outlive_a_host(cluster, sweep_of):
    sweep = sweep_of("long bifurcation")
    cluster.submit(sweep.job, "--shards", 3, "--", "--export=ALL,CHAOSWEEP_CXX=none")
    tasks = cluster.catch(["0/3", "1/3", "2/3"])
    lost = [pid for pid in tasks.values() if pid in cluster.nodes["beta"].processes()]
    assert len(lost) == 1
    cut_off(cluster, "beta")
    for pid in set(tasks.values()) - set(lost):
        os.kill(pid, signal.SIGCONT)
    cluster.wait_until_empty()
    assert sweep.is_right()
    logs = "".join(log.read_text() for log in Path(f"{sweep.result}.slurm").glob("shard-*.log"))
    assert "of them resumed" in logs
    assert "compiler" not in logs
    for isa in instruction_sets()[::2]:
        assert f"thread, {isa})" in logs


def test_ranks_outlive_a_host(cluster, sweep_of, mpi_program, tmp_path):
    sweep = sweep_of("long basins")
    settings, *_ = map(open_mpi, cluster.nodes.values())
    settings += ["OMPI_MCA_btl=self,tcp", f"CHAOSWEEP_CACHE={cluster.local}"]

    def srun(hosts):
        launcher = ["srun", "--mpi=pmix", f"--nodes={hosts}", "--kill-on-bad-exit"]
        return [*settings, *launcher, mpi_program, "run", "job.toml"]

    command = [*cluster.inside.enter(tmp_path), *srun(3)]
    with started(command, env=os.environ | cluster.env) as launcher:

        def rank_with_a_tile():
            assert launcher.poll() is None, finish(launcher)
            processes = cluster.nodes["gamma"].processes()
            return next((pid for pid in processes if saved_by(pid)), None)

        pause(wait_for(rank_with_a_tile))
        assert len(journals(sweep.result)) == 3
        for node, isa in zip(cluster.nodes.values(), instruction_sets(), strict=True):
            kernels = node.outside(cluster.local).glob("kernels/*.so")
            assert {kernel.name.partition("-")[0] for kernel in kernels} == {isa}
        cut_off(cluster, "gamma")
        assert finish(launcher)[0] != 0
    assert not sweep.result.exists()
    messages = cluster.run(*srun(2), folder=tmp_path).stderr
    assert "resumed" in messages
    assert "2 ranks" in messages
    assert bits(sweep.result) == sweep.expected
