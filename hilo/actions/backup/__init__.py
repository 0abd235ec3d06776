"""Backup and restore. Status imports this package, so whatever reads or writes an archive loads only when used."""

from hilo.actions.backup.daily import take_daily
from hilo.actions.backup.records import archives, last_daily_attempt, standing_failure

__all__ = ["archives", "last_daily_attempt", "standing_failure", "take_daily"]
