"""A one-node Slurm for tests. It listens on loopback only, and keeps its key, settings and state in one folder."""

import os
import pwd
import shlex
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

PATIENCE_S = 180

# Slurm binds either to every address or to that of the host's name, so its daemons are told that this is localhost.
HOSTNAME_SHIM = """
#include <string.h>
int gethostname(char* name, size_t size) { strncpy(name, "localhost", size); return 0; }
"""

SETTINGS = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MessageTimeout=60
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=64 Gres=gpu:2
PartitionName=all Nodes=localhost Default=YES
"""


def wait_until(what: str, is_done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not is_done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.1)


@dataclass
class Slurm:
    environment: dict[str, str]
    daemons: dict[str, "subprocess.Popen[bytes]"]

    def run(self, *command: str | Path, check: bool = True) -> str:
        for name, daemon in self.daemons.items():
            if daemon.poll() is not None:
                raise RuntimeError(f"{name} ended with status {daemon.returncode}")
        return subprocess.run(command, env=self.environment, stdout=subprocess.PIPE, text=True, check=check,
                              timeout=PATIENCE_S).stdout.strip()

    def is_idle(self) -> bool:
        return not self.run("squeue", "--noheader")

    def submit(self, *arguments: str | Path) -> list[str]:
        """Waits for the job, and gives the state in which each of its tasks ended."""
        job = self.run("sbatch", "--parsable", *arguments)
        wait_until(f"job {job}", self.is_idle)
        return self.run("squeue", "--noheader", "--array", "--states=all", f"--jobs={job}", "--format=%T").split()


def free_ports() -> list[int]:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return [first.getsockname()[1], second.getsockname()[1]]


def write_settings(folder: Path) -> None:
    for name in ("state", "spool"):
        (folder / name).mkdir(parents=True)
    user = pwd.getpwuid(os.getuid()).pw_name
    (folder / "slurm.conf").write_text(SETTINGS.format(folder=folder, user=user, ports=free_ports()))
    # Slurm needs a device file for each GPU, and never opens it.
    (folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
    # No cgroup is used, but the v2 plugin would ask systemd for one on loading.
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    compiler = shlex.split(os.environ.get("CXX", "g++"))
    subprocess.run([*compiler, "-x", "c", "-shared", "-fPIC", "-o", folder / "hostname.so", "-"], input=HOSTNAME_SHIM,
                   text=True, check=True)


def stop(daemon: "subprocess.Popen[bytes]") -> None:
    daemon.terminate()
    try:
        daemon.wait(10)
    except subprocess.TimeoutExpired:
        daemon.kill()
        daemon.wait()


def cancel_jobs(slurm: Slurm) -> None:
    if all(daemon.poll() is None for daemon in slurm.daemons.values()) and not slurm.is_idle():
        slurm.run("scancel", "--partition=all")
        wait_until("jobs to be cancelled", slurm.is_idle)


@contextmanager
def private_slurm(folder: Path, environment: Mapping[str, str]) -> Iterator[Slurm]:
    """The node has two GPUs, as far as Slurm knows. The daemons' logs are folder/*.log."""
    write_settings(folder)
    # Nothing of a real cluster may leak in.
    ours = {name: value for name, value in environment.items()
            if not name.startswith(("SLURM", "SBATCH_", "SQUEUE_", "SINFO_", "SCANCEL_"))}
    slurm = Slurm(ours | {"SLURM_CONF": str(folder / "slurm.conf")}, {})
    with ExitStack() as stack:
        def start(name: str, *arguments: str) -> None:
            program = shutil.which(name, path=f"{ours['PATH']}:/usr/sbin") or name
            with (folder / f"{name}.log").open("wb") as log:
                slurm.daemons[name] = subprocess.Popen(
                    [program, *arguments], env=slurm.environment | {"LD_PRELOAD": str(folder / "hostname.so")},
                    stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
            stack.callback(stop, slurm.daemons[name])

        # --force accepts a socket in a folder that other users cannot enter.
        start("munged", "--foreground", "--force",
              *(f"--{part}-file={folder}/munge.{part}" for part in ("key", "pid", "seed")),
              f"--socket={folder}/munge.socket")
        wait_until("munged", (folder / "munge.pid").exists)
        start("slurmctld", "-D")
        wait_until("slurmctld", lambda: "UP" in slurm.run("scontrol", "ping", check=False))
        start("slurmd", "-D", "-N", "localhost")
        wait_until("slurmd", lambda: slurm.run("sinfo", "--noheader", "--format=%T") == "idle")
        stack.callback(cancel_jobs, slurm)
        yield slurm
