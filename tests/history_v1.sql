-- A history file of format version 1. Every later release must read it whole, so never edit this.
CREATE TABLE picks (root BLOB, path BLOB, weight REAL NOT NULL, time REAL NOT NULL, PRIMARY KEY (root, path));
CREATE TABLE queries (root BLOB, mode TEXT, text BLOB, time REAL NOT NULL, PRIMARY KEY (root, mode, text));
CREATE TABLE roots (root BLOB PRIMARY KEY, time REAL NOT NULL);
INSERT INTO picks VALUES (CAST('/proj' AS BLOB), CAST('src/a.py' AS BLOB), 4.0, 1798000000);
INSERT INTO picks VALUES (CAST('/proj' AS BLOB), X'636166E9', 1.0, 1798000001);
INSERT INTO queries VALUES (CAST('/proj' AS BLOB), 'regex', CAST('^def ' AS BLOB), 1798000000);
INSERT INTO roots VALUES (CAST('/proj' AS BLOB), 1798000001);
PRAGMA user_version = 1;
