-- The host's settings file, where it is not the usual one in the host's folder.
ALTER TABLE connected ADD COLUMN settings_file TEXT;
