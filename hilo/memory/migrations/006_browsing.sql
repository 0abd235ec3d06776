-- With messages_by_project, this lets a timeline start at its newest message and stop after one page.
CREATE INDEX general_messages ON messages (agent, at) WHERE project IS NULL;
CREATE INDEX line_sources_by_message ON line_sources (message);
