"""Correcting the times that a wrong clock left in an agent's messages and handovers."""

from hilo.capture import future_dates, messages
from hilo.consolidate import handovers
from hilo.home.database import Database, transaction


def correct_future_dates(db: Database, agent: str) -> list[str]:
    """Call this after storing messages. Returns a warning for each conversation with a newly found date."""
    if not (future_dates.redatings(db, agent) or handovers.any_ahead(db, agent)):
        return []
    with transaction(db):
        changes = future_dates.redatings(db, agent)
        known = future_dates.notices(db, (it.message for it in changes))
        for change in changes:
            messages.redate(db, change.message, change.new)
            handovers.redate(db, agent, change.conversation, change.old, change.new)
        handovers.bring_back(db, agent)
        return [notice for notice in future_dates.notices(db, (it.message for it in changes)) if notice not in known]
