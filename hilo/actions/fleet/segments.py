"""On the main node: storing the segments of messages that clients send."""

from hilo import clock
from hilo.actions.client.segments import Confirmation, Segment
from hilo.capture import audience, places, projects
from hilo.capture.labelling import Labeller
from hilo.capture.lock import capture_lock
from hilo.capture.log import ChangedWordsError, Log
from hilo.capture.reader import Utterance
from hilo.capture.readers import reader_for
from hilo.capture.storable import storable
from hilo.home import computers, database
from hilo.home.computers import Computer
from hilo.home.database import transaction
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.memory.projects.sighting import Sighting


def receive(agent: Agent, computer: Computer, segment: Segment) -> Confirmation:
    """Store a segment. Its messages are redacted and purged again, by the main node's own rules."""
    stored, warnings = 0, []
    with capture_lock(agent), database.connect(agent.home) as db:
        hosts = {it.harness for it in segment.messages} | {it.harness for it in segment.rewound}
        harnesses = {name: reader_for(name, agent.settings.zone) for name in hosts}
        logs = {name: Log(db, agent, name, reader.ids_are_unique) for name, reader in harnesses.items()}
        entries, labeller = [], Labeller(db, agent.home)
        for it in segment.messages:
            place = places.as_written(storable(it.workspace or ""))
            sighting = projects.sighting_of(agent.home, place, Sighting.told(place.workspace, **it.found.model_dump()))
            if labeller.excludes(place, sighting, it.at):
                continue
            said = Utterance(it.id, it.conversation, it.role, it.text, it.at, user=it.user)
            entry = logs[it.harness].entry(said, it.workspace, labeller.recorded(sighting) if sighting else None)
            entries.append((it, entry._replace(identity=it.identity or entry.identity)))
        with transaction(db):
            previous = computers.last_segments(db, computer.name).get(agent.name, 0)
            for gone in segment.rewound:
                logs[gone.harness].withdraw(gone.identity, clock.stamp(gone.at))
            for it, entry in entries:
                try:
                    stored += logs[it.harness].add(entry, clock.stamp(), is_covered=it.is_covered)
                except ChangedWordsError:
                    warnings.append(f"The main node has the message {entry.id} with other words, and keeps those.")
            for it in segment.messages:
                if it.stated:
                    audience.state(db, agent.name, it.conversation, *it.stated, it.at)
            # After a gap the number does not advance, so the client learns of the gap even if this answer is lost.
            reached = segment.number if segment.number <= previous + 1 else previous
            computers.note_segment(db, computer.name, agent.name, reached)
    return Confirmation(number=segment.number, previous=previous, stored=stored, warnings=warnings)


def received(home: Home, computer: Computer) -> dict[str, int]:
    """The number of the last segment received, for each agent that the computer uses."""
    with database.connect(home) as db:
        return computers.last_segments(db, computer.name)
