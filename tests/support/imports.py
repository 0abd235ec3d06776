"""Which modules a new process imports."""

import subprocess
import sys


def imported_by(entry=None, *words, script=None):
    """Those that the entry point's `main` or the script imports, beyond what Python starts with."""
    script = script or f"from {entry} import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", script, *words]
    printed = subprocess.run(command, input="", capture_output=True, text=True, check=False).stderr
    names = [line.rpartition("|")[2].strip() for line in printed.splitlines() if line.startswith("import time:")]
    return set(names[names.index("site") + 1 :])


def libraries_in(modules):
    # A module that was looked for and not found is listed too, such as Jython's `org`.
    packages = {name.partition(".")[0] for name in modules} - {"hilo", "org", "winreg"}
    return {name for name in packages - sys.stdlib_module_names if not name.startswith("_")}
