"""A one-node Slurm on loopback."""

import contextlib
import os
import socket
import subprocess

from command_line import wait_until


def why_not():
    if os.geteuid() != 0:
        return "slurmd needs root"
    try:
        addresses = socket.getaddrinfo(socket.gethostname(), 0, socket.AF_INET)
    except socket.gaierror:
        return "Slurm binds to the host's name, which has no address here"
    if {address[4][0] for address in addresses} != {"127.0.0.1"}:
        return "Slurm binds to the host's name, which is not 127.0.0.1 here"
    return None


def ask(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout.strip()


@contextlib.contextmanager
def cluster(folder):
    host = socket.gethostname().split(".")[0]
    with socket.socket() as first, socket.socket() as second:
        first.bind(("127.0.0.1", 0))
        second.bind(("127.0.0.1", 0))
        ports = first.getsockname()[1], second.getsockname()[1]
    folder.chmod(0o755)
    (folder / "slurm.conf").write_text(f"""ClusterName=sinew
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.sock,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=farm Nodes=ALL Default=YES
""")
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    with contextlib.ExitStack() as stack:
        log = stack.enter_context(open(folder / "daemons.log", "w"))

        def start(program, *words):
            daemon = subprocess.Popen([f"/usr/sbin/{program}", *words], stdout=log, stderr=log)
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)

        subprocess.run(["/usr/sbin/mungekey", "-c", "-k", folder / "munge.key"], check=True)
        files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "-F", *(f"--{k}={folder}/munge.{v}" for k, v in files.items()))
        wait_until((folder / "munge.sock").exists, "munged did not start")
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(lambda: ask("sinfo", "-h", "-o", "%t") == "idle", "Slurm did not start")
        stack.callback(ask, "scancel", "--partition=farm")
        yield
