"""Two real nodes over TLS, each in a network namespace of its own."""

import os
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from hilo.capture.lock import capture_lock
from hilo.home.daemon_state import daemon_state
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.daemons import eventually, is_gone

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

# These exist only inside the two namespaces.
ADDRESSES = {"main": "10.77.0.1", "laptop": "10.77.0.2"}
PORT = 8765
PATIENT_HOOK = (
    "from hilo.actions.sessions import hook_relay; hook_relay.HOOK_SECONDS = 50;"
    "from hilo.harness import hook; hook._ALL_BY = 50; hook.main()"
)


class Network:
    def __init__(self, stack):
        self._stack, tag = stack, secrets.token_hex(3)
        self.names = {host: f"hilo-{host}-{tag}" for host in ADDRESSES}
        for name in self.names.values():
            if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", name], check=False).returncode:
                pytest.skip("network namespaces need iproute2 and root")
            stack.callback(subprocess.run, ["ip", "netns", "delete", name], check=True)
        self.ip("main", "link", "add", "wire", "type", "veth", "peer", "wire", "netns", self.names["laptop"])
        for host, address in ADDRESSES.items():
            self.ip(host, "address", "add", f"{address}/30", "dev", "wire")
            self.ip(host, "link", "set", "wire", "up")

    def ip(self, host, *arguments):
        subprocess.run(["ip", "-n", self.names[host], *arguments], check=True)

    def start(self, host, *arguments, **options):
        command = ["ip", "netns", "exec", self.names[host], sys.executable, *map(str, arguments)]
        self._stack.callback(kill, process := subprocess.Popen(command, text=True, **options))
        return process

    def run(self, host, *arguments, stdin=""):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return "".join(self.start(host, *arguments, **pipes).communicate(stdin))


def kill(process):
    if process.poll() is None:
        for member in (family := [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]):
            member.kill()
        process.wait()
        eventually(lambda: all(is_gone(member.pid) for member in family))


def self_signed(folder):
    key, certificate = folder / "key.pem", folder / "cert.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=hilo"
    name = f"subjectAltName=IP:{ADDRESSES['main']}"
    subprocess.run([*request.split(), "-addext", name, "-keyout", key, "-out", certificate], check=True)
    return certificate, key


@pytest.mark.skipif(os.geteuid() != 0, reason="network namespaces need root")
@pytest.mark.slow
def test_through_a_partition_and_a_restart_in_mid_segment(home, agent, db, tmp_path):
    (certificate, key), laptop = self_signed(tmp_path), Home(tmp_path / "laptop/.hilo")
    hilo("config", "set", f"listen={ADDRESSES['main']}:{PORT}", f"tls_cert={certificate}", f"tls_key={key}")
    token = hilo("computer", "add", "laptop", "scout", "nomad").out
    texts = ["We decided to deploy the kiosk on Tuesdays.", "My accountant is Priya Raman.", "Thanks."]
    there = ("--home", laptop.root)

    def stored():
        return [text for (text,) in db.execute("SELECT text FROM messages ORDER BY seq")]

    def waiting():
        return hilo("status", "-a", "scout", "--json", *there, code=None).json["agents"][0]["pending_messages"]

    with ExitStack() as stack:
        network = Network(stack)

        def start_main():
            daemon = network.start("main", "-m", "hilo", "daemon", "run")
            eventually(lambda: daemon_state(home).pid == daemon.pid)
            eventually(lambda: f":{PORT:04X} 00000000:0000 0A" in Path(f"/proc/{daemon.pid}/net/tcp").read_text())
            return daemon

        main, join = start_main(), ("-m", "hilo", "join", f"https://{ADDRESSES['main']}:{PORT}", *there)
        assert "not trusted" in network.run("laptop", *join, stdin=token)
        assert "Joined as laptop" in network.run("laptop", *join, "--ca", certificate, stdin=token)
        client = Agent.load(laptop, "scout")

        # The main node has the segment in hand when the wire is cut. It stores it, and both die unconfirmed.
        say(client, *texts[:2])
        db.execute("UPDATE computers SET seen_at = NULL")
        with capture_lock(agent):
            sender = network.start("laptop", "-m", "hilo", "capture", "-a", "scout", *there)
            eventually(lambda: db.execute("SELECT seen_at FROM computers").fetchone()[0])
            network.ip("laptop", "link", "set", "wire", "down")
        eventually(stored)
        kill(main)
        kill(sender)

        say(client, texts[2])
        assert "messages wait here" in network.run("laptop", "-m", "hilo", "capture", "-a", "scout", *there)
        assert (waiting(), stored()) == (3, texts[:2])

        start_main()
        network.ip("laptop", "link", "set", "wire", "up")
        hilo("agent", "set", "nomad", "semantic=false", *there)
        hilo("computer", "ask", "nomad", "index")
        daemon = network.start("laptop", "-m", "hilo", "daemon", "run", *there)
        eventually(lambda: waiting() == 0)
        assert stored() == texts
        eventually(lambda: hilo("computer", "ask", "nomad", "--json").json["orders"][0]["state"] == "done")
        kill(daemon)

        hilo("consolidate", "-a", "scout")
        prompt = '{"session_id": "s", "prompt": "When do we deploy the kiosk?"}'
        assert "Tuesdays" in network.run("laptop", "-c", PATIENT_HOOK, "prompt", "-a", "scout", *there, stdin=prompt)
