-- A session's start reads the newest open handovers of its project, in whichever folder they were written.
CREATE INDEX open_handovers_by_project ON handovers (agent, project, through)
WHERE state = 'live' AND NOT closed AND had_open_work;

-- A command that fails is compared with its project's earlier steps that hold an error line.
CREATE INDEX steps_with_errors ON messages (agent, project, at) WHERE role = 'tool' AND instr(text, char(10) || '! ');

-- The line about Hilo's health needs the message that has waited longest, however many wait.
CREATE INDEX waiting_messages ON messages (agent, seq, state) WHERE state IN ('pending', 'frozen');
