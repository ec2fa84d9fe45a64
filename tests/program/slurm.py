"""A real Slurm, in namespaces of its own."""

import os
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from machine import find, pause, saved_by, started, wait_for

CONFIGURATION = """
ClusterName=test
SlurmUser=root
AuthInfo=socket={folder}/local/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/local/spool
TmpFS={folder}/local
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/local/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
"""


class Slurm:
    def __init__(self, inside, nodes, program, folder):
        self.inside, self.nodes, self.program = inside, nodes, program
        # Each host has a folder of its own at this path.
        self.local = folder / "local"
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}

    def run(self, *command, env=None, **options):
        return self.inside.run(*command, env=self.env | (env or {}), **options)

    def submit(self, job, *arguments, **options):
        return self.run(self.program, "submit", job.name, *arguments, folder=job.parent, **options)

    def wait_until_empty(self):
        wait_for(lambda: not self.run("squeue", "--all", "--noheader").stdout, pause=0.2)

    def catch(self, words):
        """Pauses the process with each of these arguments once it has saved a tile."""
        found, caught = {}, {}

        def look():
            if len(found) < len(words):
                for node in self.nodes.values():
                    for pid, arguments in node.processes().items():
                        found.update({word: pid for word in words if word in arguments})
            for word, pid in found.items():
                if word not in caught and saved_by(pid):
                    pause(pid)
                    caught[word] = pid
            return len(caught) == len(words)

        wait_for(look, pause=0.005)
        return caught


@contextmanager
def serving(program, head, nodes, settings):
    """Starts the controller in `head`, and each named node in its own namespaces."""
    munged, slurmctld, slurmd, _ = map(find, ["munged", "slurmctld", "slurmd", "sbatch"])
    with ExitStack() as stack:
        # The path of a socket must be short.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        cluster = Slurm(head, nodes, program, folder)
        cluster.local.mkdir()
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder) + settings)
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        log = stack.enter_context((folder / "daemons.log").open("w"))
        daemons = []

        def serve(host, *command):
            options = {"env": os.environ | cluster.env, "stdout": log, "stderr": log}
            daemons.append(stack.enter_context(started([*host.enter(), *command], **options)))

        def until(condition):
            assert all(d.poll() is None for d in daemons), (folder / "daemons.log").read_text()
            return condition()

        socket = cluster.local / "munge.socket"
        files = [f"--{name}-file={cluster.local}/munge.{name}" for name in ("pid", "seed")]
        for host in {head, *nodes.values()}:
            host.run("mount", "-t", "tmpfs", "tmpfs", cluster.local)
            serve(host, munged, "-F", "-f", f"-S{socket}", f"--key-file={folder}/munge.key", *files)
            wait_for(lambda host=host: until(host.outside(socket).exists))
        serve(head, slurmctld, "-D")
        for name, node in nodes.items():
            serve(node, slurmd, "-D", "-N", name)

        def are_idle():
            states = cluster.run("sinfo", "--noheader", "--format=%T", status=None).stdout
            return states == "idle\n"

        wait_for(lambda: until(are_idle), pause=0.2)
        yield cluster
