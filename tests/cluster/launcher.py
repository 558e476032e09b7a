"""A machine with a real sshd, at the far end of a wire, on which `ray up` starts a head."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import yaml

from tests.cluster.hosts import NODE, RAY
from tests.servers import KEYS, own_tmp, start
from tests.support import AUTOTELIC, ROOT, wait_for

HEAD, HERE, CLUSTER = "10.0.0.1", "10.0.0.2", "cluster.yaml"
JOBS = "http://127.0.0.1:8265"
# Its sshd is no root, and so needs no other user.
BOOT = f"""
read _ || true
ip addr add {HEAD}/24 dev wire; ip link set wire up; ip link set lo up
ip route add default via {HERE}
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
mount --bind passwd /etc/passwd; mount --bind group /etc/group; mount --bind hosts /etc/hosts
mount -t devpts -o newinstance,ptmxmode=666 none /dev/pts; mount --bind /dev/pts/ptmx /dev/ptmx
exec unshare --map-user=1000 --map-group=1000 "$0" -De -f /dev/null -h "$PWD/host-key" \
    -o AuthorizedKeysFile="$PWD/key.pub" -o StrictModes=no -o PidFile=none
"""
# `ray stop` ends processes by name. The launcher must never ask for it.
GUARD = """#!/bin/sh
echo "$1" >>~/asked
[ "$1" != stop ] && exec {ray} "$@"
"""


def boot(stack, home, shared):
    """Start the machine, and return its sshd."""
    (home / "bin").mkdir(parents=True)
    for key in "key", "host-key":
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / key], check=True
        )
    (home / "passwd").write_text(f"me:*:1000:1000::{home}:/bin/bash\n")
    (home / "group").write_text("me:*:1000:\n")
    (home / "hosts").write_text(f"127.0.0.1 localhost\n{HEAD} {socket.gethostname()}\n")
    (home / "bin/ray").write_text(GUARD.format(ray=Path(AUTOTELIC).with_name("ray")))
    (home / "bin/ray").chmod(0o755)
    variables = {name: value for name, value in RAY.items() if "USAGE" not in name} | KEYS
    variables |= {
        "PATH": f"{home}/bin:{Path(sys.executable).parent}:$PATH",
        "PYTHONPATH": ROOT / "src",
        "HOST": "head",
        "AWS_ENDPOINT_URL": f"http://{HERE}:8333",
    }
    (home / ".bashrc").write_text("".join(f"export {k}={v}\n" for k, v in variables.items()))

    command = *own_tmp(home, shared), "unshare", "-n", "sh", "-ec", BOOT, shutil.which("sshd")
    sshd = start(stack, "sshd", *command, cwd=home, stdin=subprocess.PIPE)
    wait_for(lambda: os.readlink(f"/proc/{sshd.pid}/ns/net") != os.readlink("/proc/self/ns/net"))
    for words in (
        f"link add wire up type veth peer name wire netns {sshd.pid}",
        (f"addr add {HERE}/24 dev wire"),
    ):
        subprocess.run(["ip", *words.split()], check=True)
    sshd.stdin.close()
    wait_for(lambda: _listening(HEAD, 22) or sshd.poll())
    assert sshd.poll() is None, Path("sshd.log").read_text()
    return sshd


def up(stack, home):
    """Start the head from the shipped file, and bring its Jobs API to this machine."""
    cluster = yaml.safe_load((ROOT / "examples/clusters/machines.yaml").read_text())
    cluster["provider"] |= {"head_ip": HEAD, "worker_ips": []}
    cluster["auth"] = {"ssh_user": "me", "ssh_private_key": str(home / "key")}
    cluster |= {"file_mounts": {}, "setup_commands": []}  # It has the package already.
    cluster["head_start_ray_commands"][-1] += " " + " ".join(NODE)
    Path(CLUSTER).write_text(yaml.safe_dump(cluster))
    ray("up", "--yes", CLUSTER)
    login = "-F", "none", "-i", home / "key", "-o", "StrictHostKeyChecking=no"
    tunnel = "-o", "UserKnownHostsFile=/dev/null", "-N", "-L", "8265:127.0.0.1:8265"
    start(stack, "tunnel", "ssh", *login, *tunnel, f"me@{HEAD}")
    wait_for(lambda: _listening("127.0.0.1", 8265))
    assert not _listening(HEAD, 8265)


def ray(*arguments, expect=0, **options):
    """Run Ray's command line, and return all that it prints."""
    done = subprocess.run(
        ["ray", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        **options,
    )
    assert done.returncode == expect, done.stdout
    return done.stdout


def _listening(*address):
    with suppress(OSError), socket.create_connection(address, 1):
        return True
    return False
