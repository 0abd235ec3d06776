"""Importing a chat export: `python -m tests.bench.exports [MB...]`. Needs 2 GB of temporary disk space for 1,000 MB."""

import json
import os
import random
import re
import subprocess
import sys
import time
import uuid
import zipfile
from datetime import timedelta
from itertools import accumulate, count
from pathlib import Path
from tempfile import TemporaryDirectory

from hilo.actions.agents.home_setup import init_home
from hilo.home.layout import Home
from tests.support.exports import RECORD_OF, START, turns
from tests.support.homes import make_agent

SIZES = (100, 1_000)
MANUAL = Path(__file__).parents[2] / "docs"
EXCHANGES, PROMPT_SENTENCES, REPLY_SENTENCES, NOISE_SENTENCES = 6, 3, 24, 26


def sentences(chance):
    """Sentences of the manual's words at their own frequencies, with a made-up name in every third."""
    words = re.findall(r"[a-z]+", " ".join(it.read_text(encoding="utf-8") for it in sorted(MANUAL.rglob("*.md"))))
    names = ["".join(chance.choices("bdklmnrstaeiou", k=7)) for _ in range(50_000)]
    rarer = list(accumulate(1 / rank for rank in range(1, len(names) + 1)))
    return [
        " ".join(chance.choices(words, k=13) + chance.choices(names, cum_weights=rarer, k=number % 3 == 0)).capitalize()
        + chance.choice([". ", ". ", ".\n\n"])
        for number in range(100_000)
    ]


def write_export(host, file, megabytes):
    """One conversations.json in a zip. Each reply comes with thinking and a tool's result, both about as long."""
    chance, size = random.Random(1), 0
    pool = sentences(chance)

    def text(length):
        return "".join(chance.choices(pool, k=length))

    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w", force_zip64=True) as stream,
    ):
        for number in count():
            name = str(uuid.UUID(int=chance.getrandbits(128)))
            texts = (text(length) for _ in range(EXCHANGES) for length in (PROMPT_SENTENCES, REPLY_SENTENCES))
            said = turns(*texts, at=START + timedelta(minutes=30 * number))
            said = [it._replace(id=str(uuid.UUID(int=chance.getrandbits(128)))) for it in said]
            record = RECORD_OF[host](name, said, text(1)[:40], text(NOISE_SENTENCES))
            size += stream.write((b"," if number else b"[") + json.dumps(record).encode())
            if size >= megabytes * 1_000_000:
                stream.write(b"]")
                return


def measured(*arguments):
    """A command's output, its seconds in all and of processor time, and its peak memory in MB."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "hilo", *map(str, arguments)], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return json.loads(output), time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak


def report(host, megabytes):
    with TemporaryDirectory() as name:
        home, export = Home.locate(Path(name) / "home"), Path(name) / "export.zip"
        init_home(home)
        make_agent(home)
        write_export(host, export, megabytes)
        added, seconds, busy, peak = measured("source", "add", host, export, "--home", home.root, "--json")
        taken = added["taken"]
        print(
            f"| {host} | {megabytes:,} MB | {taken['messages']:,} | {taken['chars'] / 1e6:,.0f} MB "
            f"| {seconds:.0f} s | {busy:.0f} s | {busy / megabytes * 100:.1f} s | {peak:.0f} MB |",
            flush=True,
        )


def main():
    print("| Export | JSON | Messages | Their text | Time | Processor time | For each 100 MB | Peak memory |")
    print("|---|---|---|---|---|---|---|---|")
    for host in RECORD_OF:
        for megabytes in map(int, sys.argv[1:] or SIZES):
            report(host, megabytes)


if __name__ == "__main__":
    main()
