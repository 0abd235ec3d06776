-- Status counts the backlog from this alone, without reading a message. Its condition is `messages.TALK`.
CREATE INDEX pending_talk ON messages (agent, state, at)
WHERE state = 'pending' AND role <> 'tool' AND (covered_chars = 0 OR covered_chars < length(text));
