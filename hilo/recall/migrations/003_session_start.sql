-- A session's start reads the newest open handovers of one place, however many conversations there have been.
CREATE INDEX open_handovers_by_folder ON handovers (agent, workspace, through) WHERE state = 'live' AND NOT closed;
CREATE INDEX open_handovers_by_workspace ON handovers (agent, workspace_tree, through) WHERE state = 'live' AND NOT closed;

-- It also drops what was shown to sessions of long ago.
CREATE INDEX recall_sessions_by_time ON recall_sessions (last_at);
CREATE INDEX shown_profiles_by_time ON shown_profiles (last_at);
