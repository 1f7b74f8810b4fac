-- A history file of format version 3. Every later release must read it whole, so never edit this.
CREATE TABLE picks (root BLOB, path BLOB, weight REAL NOT NULL, time REAL NOT NULL, PRIMARY KEY (root, path));
CREATE TABLE queries (root BLOB, mode TEXT, text BLOB, time REAL NOT NULL, PRIMARY KEY (root, mode, text));
CREATE TABLE roots (root BLOB PRIMARY KEY, time REAL NOT NULL);
CREATE TABLE last_lists (root BLOB PRIMARY KEY, list TEXT NOT NULL, time REAL NOT NULL);
CREATE TABLE ticks (root BLOB, path BLOB, diff TEXT, time REAL NOT NULL, PRIMARY KEY (root, path, diff));
INSERT INTO picks VALUES (CAST('/proj' AS BLOB), CAST('src/a.py' AS BLOB), 4.0, 1798000000);
-- The diff is from "one\n" in old.py to "two\n", made executable.
INSERT INTO ticks VALUES (CAST('/proj' AS BLOB), CAST('src/a.py' AS BLOB), '5626abf0f72e58d7a153368ba57db4c673c0e171 f719efd430d52bcfc8566a43b2eb655688d38871 100644>100755 6f6c642e7079', 1798000002);
PRAGMA user_version = 3;
