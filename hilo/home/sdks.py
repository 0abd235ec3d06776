"""The costs of starting an SDK, paid once in a process and kept small."""

import gc
import os
import sys
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ssl import SSLContext


def load(module: str) -> None:
    """Import a module with the garbage collector off: an SDK makes thousands of classes, and none is garbage."""
    # Only the thread that turns the collector off turns it on again.
    if module in sys.modules or not gc.isenabled():
        import_module(module)
        return
    gc.disable()
    try:
        import_module(module)
        gc.freeze()  # or the next collections, and the one at exit, would go through them all
    finally:
        gc.enable()


def load_mcp() -> None:
    """A host waits for this import. Of the SDK's hundreds of models, only the few in use need their validators."""
    import pydantic

    pydantic.BaseModel.model_config["defer_build"] = True
    load("mcp")
    del pydantic.BaseModel.model_config["defer_build"]


def tls_context(trust_env: bool = True) -> "SSLContext":
    """One shared TLS context. httpx would read every trusted certificate again for each new client."""
    return _tls_context(trust_env, os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _tls_context(trust_env: bool, *_chosen_certificates: str | None) -> "SSLContext":
    import httpx2

    return httpx2.create_ssl_context(trust_env=trust_env)
