"""What a wheel has to be for a release. The publisher and each computer both check it."""

import re
import zipfile
from pathlib import Path

from packaging.metadata import parse_email
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

PLAIN_NAME = r"^[\w.+!-]+$"


def fault_of(wheel: Path) -> str | None:
    if not re.fullmatch(PLAIN_NAME, wheel.name):
        return "has a space or a sign in its name that no wheel has"
    try:
        name, version, *_ = parse_wheel_filename(wheel.name)
        with zipfile.ZipFile(wheel) as archive:
            if archive.testzip():
                return "is damaged"
            [listing] = (path for path in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", path))
            said, _ = parse_email(archive.read(listing))
        if (canonicalize_name(said["name"]), Version(said["version"])) != (name, version):
            return f"holds {said['name']} {said['version']}"
        # pip would fetch these, even with no index.
        elsewhere = [it.name for it in map(Requirement, said.get("requires_dist", ())) if it.url]
    except (ValueError, KeyError, zipfile.BadZipFile):
        return "is not a wheel"
    return f"needs {elsewhere[0]} from a URL, which would not be signed" if elsewhere else None
