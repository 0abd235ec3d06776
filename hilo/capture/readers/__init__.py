"""What the hosts' readers share. Each reader lies with its host in `hilo/hosts/`, and is imported when it is needed."""

from pkgutil import resolve_name
from zoneinfo import ZoneInfo

from hilo import host_registry
from hilo.capture.reader import Reader


def reader_for(host: str, zone: ZoneInfo) -> Reader:
    """The reader of a host's transcripts. `zone` is for times that the host wrote without one."""
    reader: Reader = resolve_name(f"hilo.hosts.{host_registry.readable(host).reader}")(zone)
    return reader
