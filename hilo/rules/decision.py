"""What was decided about one prompt."""

from dataclasses import dataclass
from typing import Literal

Save = Literal["none", "user", "workspace", "agent", "mixed"]


@dataclass(frozen=True)
class Decision:
    save: Save
    recall: bool
    by: str  # "rules", or the model's name
