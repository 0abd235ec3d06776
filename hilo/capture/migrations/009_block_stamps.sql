-- Messages are indexed in blocks of 4,096 numbers. A block's stamp changes whenever a stored message of it does, whoever
-- changes it, and so tells the conversation index what to make again. A random stamp also differs in another database.
CREATE TABLE message_blocks (block INTEGER PRIMARY KEY, stamp INTEGER NOT NULL DEFAULT (random()));
INSERT INTO message_blocks (block) SELECT DISTINCT seq >> 12 FROM messages;

CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN
    INSERT INTO message_blocks (block) SELECT new.seq >> 12
    WHERE NOT EXISTS (SELECT 1 FROM message_blocks WHERE block = new.seq >> 12);
END;
CREATE TRIGGER message_changed AFTER UPDATE OF agent, conversation, role, text, at, project ON messages BEGIN
    UPDATE message_blocks SET stamp = random() WHERE block = old.seq >> 12;
END;
CREATE TRIGGER message_deleted AFTER DELETE ON messages BEGIN
    UPDATE message_blocks SET stamp = random() WHERE block = old.seq >> 12;
END;
