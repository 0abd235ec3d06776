"""How much history the hosts have, judged before any of it is stored."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.intake import chunks
from hilo.capture.messages import Estimate
from hilo.capture.readers import reader_for
from hilo.capture.survey import Count

# Reading this much takes about a second. The rest is taken to be like it.
_SAMPLE_BYTES = 30_000_000


@dataclass(frozen=True)
class Transcript:
    name: str
    size: int
    changed_at: float


def transcripts_in(host: str, folder: Path, zone: ZoneInfo) -> list[Transcript]:
    found, transcripts = reader_for(host, zone).discover(folder), []
    for name in found.fingerprints:
        with suppress(OSError):  # capture names a file that cannot be read
            transcripts.append(Transcript(name, *(found.measures.get(name) or _size_and_time(name))))
    return transcripts


def _size_and_time(file: str) -> tuple[int, float]:
    """A database's newest rows are in its log."""
    parts = [Path(file).stat(), *(it.stat() for it in [Path(f"{file}-wal")] if it.exists())]
    return sum(it.st_size for it in parts), max(it.st_mtime for it in parts)


def said_since(host: str, transcripts: Sequence[Transcript], since: datetime, zone: ZoneInfo) -> Estimate:
    """About how much talk there is from that time on, going by a sample of the transcripts."""
    # One whose time is unknown may be recent, and a cost must not be understated.
    recent = [it for it in transcripts if it.size and not 0 < it.changed_at < since.timestamp()]
    recent.sort(key=lambda it: it.size)
    if not recent:
        return Estimate()
    readable = [it for it in recent if it.size <= _SAMPLE_BYTES] or recent[:1]
    stride = min(math.ceil(sum(it.size for it in readable) / _SAMPLE_BYTES), len(readable))
    sample, reader, count = readable[stride // 2 :: stride], reader_for(host, zone), Count()
    for transcript in sample:
        for chunk in chunks(reader, transcript.name, None):
            for said in chunk.utterances:
                if said.at >= since and said.role != "tool" and not said.is_withdrawn:
                    count.add(said)
    scale, seen = sum(it.size for it in recent) / sum(it.size for it in sample), count.estimate()
    return Estimate(round(seen.messages * scale), round(seen.chars * scale), round(seen.conversations * scale))
