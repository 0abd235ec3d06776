"""The connection that needs no model: rules pick out what the owner said, and it is saved word for word."""

from hilo.consolidate.connections.extractive.connection import Extractive
from hilo.consolidate.connections.extractive.grammar import Kind
from hilo.consolidate.connections.extractive.selection import Statement, statements

__all__ = ["Extractive", "Kind", "Statement", "statements"]
