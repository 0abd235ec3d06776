"""Accuracy and speed of credential detection: python -m tests.bench.credentials [--seeds N] [--show]"""

import argparse
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

from hilo.memory.credentials import find_credentials, redact
from tests.support.credential_samples import Forge, is_caught, negatives, positives

HOSTILE = (
    *("a", "A1", " ", "\n", "-", '"', "|", "密码", "key", "key ", "key:", "pw=", "pw:a ", "password=", "password is "),
    *("password for a ", "token: a1", "a1 as the password ", "://a:", "://a:b@", "eyJ", "eyJ-", "sk-", "sk-ant-"),
    *("glpat-", "bearer ", " -p", "mysql -p", "cookie sess", "creds: a:", "\n|password|\n|-|", "password=aB3dE5gH "),
    *("-----BEGIN PRIVATE KEY-----", "-----BEGIN PRIVATE KEY-----\nVersion: ", "aB3dE5gH7jK9mN1pQ3sT5 "),
)
COLD = "import sys,time; t=time.perf_counter(); from hilo.memory.credentials import redact; redact(sys.argv[1]); "


def seconds(text):
    started = time.process_time()
    redact(text)
    return time.process_time() - started


def accuracy(seeds, show):
    secret = [sample for seed in seeds for sample in positives(seed)]
    harmless = [sample for seed in seeds for sample in negatives(seed)]
    missed = [sample for sample in secret if not is_caught(sample, find_credentials(sample.text))]
    alarms = [sample for sample in harmless if find_credentials(sample.text)]
    formats = len({sample.format for sample in secret})
    print(f"caught {len(secret) - len(missed)} of {len(secret)} in {formats} formats")
    print(f"false alarms {len(alarms)} of {len(harmless)}")
    for sample in (missed + alarms) if show else ():
        print(f"  {sample.format}: {sample.text[:120]!r} -> {redact(sample.text)[:120]!r}")


def real_text(name, paths, show):
    size = lines = flagged = spent = 0
    for path in paths:
        text = path.read_text(errors="replace")
        started = time.process_time()
        findings = find_credentials(text)
        spent += time.process_time() - started
        size, lines, flagged = size + len(text), lines + text.count("\n"), flagged + len(findings)
        for found in findings if show else ():
            context = text[max(0, found.start - 50) : found.start].rpartition("\n")[2]
            print(f"  {path.name}:{found.line} {found.kind}: {context}⟦{text[found.start : found.end][:50]!r}⟧")
    print(f"{name}: {flagged} findings in {lines:,} lines, {size / 1e6:.0f} MB, {size / 1e6 / spent:.0f} MB/s")


def installed_text(show):
    library, packages = Path(sysconfig.get_path("stdlib")), Path(sysconfig.get_path("purelib"))
    aside = {"site-packages", "test"}
    real_text("standard library", [path for path in library.rglob("*.py") if not aside & set(path.parts)], show)
    real_text("packages' source", packages.rglob("*.py"), show)
    real_text("packages' docs", [path for name in ("METADATA", "*.md", "*.rst") for path in packages.rglob(name)], show)


def speed(show):
    note = "- Ana moved the billing service to eu-west-1 on 2026-03-04; see [the plan](plans/billing.md).\n"
    print(f"plain notes: {len(note) * 100_000 / 1e6 / seconds(note * 100_000):.0f} MB/s")
    times = {unit: [seconds(unit * (size // len(unit))) for size in (100_000, 1_000_000)] for unit in HOSTILE}
    for unit in sorted(times, key=lambda unit: -times[unit][1])[: None if show else 1]:
        print(f"hostile {unit!r}: {times[unit][0]:.2f} s for 100,000 characters, {times[unit][1]:.2f} s for 1,000,000")
    texts = {"plain note": note, "label": "The password is stored in Vault.", "GitHub token": Forge().keys()["GitHub"]}
    for name, text in texts.items():
        command = [sys.executable, "-c", COLD + "print(time.perf_counter() - t)", text]
        print(f"import and first call, {name}: {min(float(subprocess.check_output(command)) for _ in range(5)):.3f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="how many sets to generate")
    parser.add_argument("--show", action="store_true", help="list every miss, alarm and time")
    options = parser.parse_args()
    accuracy(range(options.seeds), options.show)
    installed_text(options.show)
    speed(options.show)
