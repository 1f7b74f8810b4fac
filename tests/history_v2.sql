-- A history file of format version 2. Every later release must read it whole, so never edit this.
CREATE TABLE picks (root BLOB, path BLOB, weight REAL NOT NULL, time REAL NOT NULL, PRIMARY KEY (root, path));
CREATE TABLE queries (root BLOB, mode TEXT, text BLOB, time REAL NOT NULL, PRIMARY KEY (root, mode, text));
CREATE TABLE roots (root BLOB PRIMARY KEY, time REAL NOT NULL);
CREATE TABLE last_lists (root BLOB PRIMARY KEY, list TEXT NOT NULL, time REAL NOT NULL);
INSERT INTO picks VALUES (CAST('/proj' AS BLOB), CAST('src/a.py' AS BLOB), 4.0, 1798000000);
INSERT INTO queries VALUES (CAST('/proj' AS BLOB), 'regex', CAST('^def ' AS BLOB), 1798000000);
INSERT INTO roots VALUES (CAST('/proj' AS BLOB), 1798000001);
INSERT INTO last_lists VALUES (CAST('/proj' AS BLOB), '{"text": "^def ", "narrow": "", "options": {"mode": "regex", "case": "smart", "word": true, "verbatim": false, "globs": ["*.py"], "folder": "src", "file": "", "no_ignore": false, "context": 0, "output": "lines"}, "selected": {"number": 1, "row": {"kind": "match", "path": "src/a.py", "line": 7, "text": "def b():", "start": 0, "end": 4, "revision": ""}}, "marks": [{"kind": "file", "path": "caf\udce9", "line": 0, "text": "", "start": 0, "end": 0, "revision": ""}]}', 1798000001);
PRAGMA user_version = 2;
