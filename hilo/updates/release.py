"""What a channel offers. Every release reads this format, so fields may only be added."""

from typing import Annotated

from packaging.utils import parse_wheel_filename
from packaging.version import Version
from pydantic import AfterValidator, BaseModel, StringConstraints

from hilo.updates.wheels import PLAIN_NAME

RELEASE = "release.json"
METADATA, TARGETS = "metadata", "targets"
FIRST_ROOT = "1.root.json"


def _wheel_name(name: str) -> str:
    parse_wheel_filename(name)
    return name


class Release(BaseModel):
    version: Annotated[str, AfterValidator(lambda text: str(Version(text)))]
    # Hilo's own, and those of libraries that an earlier version may lack.
    wheels: list[Annotated[str, StringConstraints(pattern=PLAIN_NAME), AfterValidator(_wheel_name)]]
