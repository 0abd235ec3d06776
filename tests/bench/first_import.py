"""A first import of much history, and how soon another process can search it. MEGABYTES is 1000 unless set.

The transcripts are copies under new ids, five to a day: of the sessions in `projects/` of the folder
that SESSIONS names, or else of generated ones. They need that much temporary disk space.
"""

import os
import re
import subprocess
import sys
import time
from datetime import timedelta
from itertools import count, cycle
from pathlib import Path
from statistics import median

from hilo import clock
from hilo.actions.conversations.sources import add_source
from tests.bench.capture import coding, real_sessions, renamed, scratch, timed
from tests.capture.records import claude, lines, write
from tests.support.homes import make_agent

DAY = re.compile(rb'("timestamp": ?")\d{4}-\d\d-\d\d')
SESSIONS_A_DAY = 5
# The word that each of these ages, in days, is found by.
MARKERS = {0: "quokka", 13: "narwhal"}
IMPORTER = """
import pathlib, re, sys, time
from hilo.actions.conversations.take_in import take_in
from hilo.home.layout import Home
from hilo.memory.agent import Agent
times = [time.monotonic()]
result = take_in(Agent.load(Home.open(sys.argv[1]), "scout"), progress=lambda *_: times.append(time.monotonic()))
status = pathlib.Path("/proc/self/status")
peak = int(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]) * 1024 / 1e6 if status.exists() else float("nan")
print(f"| All {result.messages:,} messages and steps are searchable after | {times[-1] - times[0]:.0f} s |")
print(f"| Processor time of the import | {time.process_time():.0f} s |")
print(f"| Longest time without progress | {max(b - a for a, b in zip(times, times[1:])):.1f} s |")
print(f"| Peak memory of the import | {peak:.0f} MB |")
"""


def originals():
    real = [(file.parent.name, file.read_bytes()) for file in real_sessions()]
    return real or [("shop", coding(number)) for number in range(20)]


def write_history(folder, megabytes):
    sessions, left = originals(), megabytes * 1e6
    for number, (project, content) in zip(count(), cycle(sessions)):
        age, place = divmod(number, SESSIONS_A_DAY)
        day = clock.now() - timedelta(days=age + 1, minutes=place)
        content = DAY.sub(rb"\g<1>" + day.date().isoformat().encode(), renamed(content, number // len(sessions)))
        if age in MARKERS and not place:
            content += lines(
                claude(number, f"The mascot is a {MARKERS[age]}.", timestamp=clock.stamp(day), sessionId=str(age))
            )
        write(file := folder / project / f"{number * 2_654_435_761 % 2**32:08x}.jsonl", content)
        os.utime(file, (day.timestamp(),) * 2)
        if (left := left - len(content)) <= 0:
            return


def finds(home, word):
    command = [Path(sys.executable).with_name("hilo"), "search", word, "--home", home.root]
    return f"is a {word}" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def main():
    with scratch() as (home, folder):
        write_history(folder, megabytes := int(os.environ.get("MEGABYTES", "1000")))
        add_source(make_agent(home, "scout", semantic=False), "claude-code", folder, since="all")
        print(f"| {megabytes:,} MB in {len(list(folder.glob('*/*'))):,} transcripts | |\n|---|---|", flush=True)
        start, unfound, searches = time.monotonic(), dict(MARKERS), []
        with subprocess.Popen([sys.executable, "-c", IMPORTER, home.root]) as importer:
            while importer.poll() is None:
                age = min(unfound, default=0)
                seconds, is_found = timed(finds, home, MARKERS[age])
                searches.append(seconds)
                if is_found and unfound.pop(age, None):
                    after = time.monotonic() - start
                    print(f"| A search finds a session that is {age + 1} d old after | {after:.1f} s |", flush=True)
                time.sleep(1 if unfound else 3)
        assert importer.returncode == 0
        print(f"| Whole `hilo search` meanwhile, median / most | {median(searches):.1f} / {max(searches):.1f} s |")
