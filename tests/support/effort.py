"""`make stress` sets STRESS, which makes the searching tests search for longer."""

import os

STRESS = bool(os.environ.get("STRESS"))
