"""The daemon's log: rotated, and with credentials masked."""

import logging
import sys
from logging.handlers import RotatingFileHandler

from hilo.home.files import make_folder
from hilo.home.layout import Home
from hilo.memory.credentials import redact

LOG_BYTES = 1_000_000
OLD_LOGS = 4


class _Masking(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def start_logging(home: Home) -> None:
    make_folder(home.log_file.parent)
    file = RotatingFileHandler(home.log_file, "a", LOG_BYTES, OLD_LOGS, encoding="utf-8", errors="replace")
    logger = logging.getLogger("hilo")
    logger.setLevel(logging.INFO)
    handlers: list[logging.Handler] = [file, logging.StreamHandler()] if sys.stderr.isatty() else [file]
    for handler in handlers:
        handler.setFormatter(_Masking("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S%z"))
        logger.addHandler(handler)
