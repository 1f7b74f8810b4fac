"""What a client is told about the tools."""

from typing import Any

Json = dict[str, Any]

DEFAULT_RESULTS = 20
OUTLINE_RESULTS = 200
MAX_CONTEXT = 100
OUTPUT_MODES = ("content", "files_with_matches", "count")

INSTRUCTIONS = (
    "Searches the files under one root that Git does not ignore, as they are on disk at the time of the call. "
    "The best results come first. A reply says so if it is incomplete, approximate or cut; otherwise, once it has "
    "no cursor, nothing else matches."
)
CONSTRAINTS = "`*.py`, `src/`, `src/**/*.c`, `!tests/`, `!test`, `git:modified` or `git:branch`"


def _typed(kind: str, description: str = "") -> Json:
    return {"type": kind, "description": description} if description else {"type": kind}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _object(required: Json, optional: Json | None = None) -> Json:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


_STRING, _INTEGER = _typed("string"), _typed("integer")
_PATHS = {"paths": _list(_STRING)}
_CUT = {"cut": _typed("boolean", "A long line was shortened at a `…`, or the context narrowed to fit the reply.")}
_APPROXIMATE = {"approximate": _typed("boolean", "It matches only if the query has a typo.")}
_OUTPUT = {
    "output_mode": {"type": "string", "enum": list(OUTPUT_MODES), "default": "content"},
    "context": _typed("number", f"Lines to add before and after each match, up to {MAX_CONTEXT}.") | {"default": 0},
}
_LINE = {"path": _STRING, "line": _INTEGER, "text": _STRING}
_LINES = {
    "matches": _list(_object(_LINE | {"before": _list(_STRING), "after": _list(_STRING)}, _CUT)),
    "counts": _list(_typed("integer", "The matching lines in the file at the same place in `paths`.")),
}
_DEFINITION = {
    "name": _STRING,
    "kind": _STRING,
    "container": _typed("string", "Dotted; empty at the top level."),
    "last_line": _INTEGER,
}
_SYMBOL = _LINE | _DEFINITION
_DESCRIBED = {
    "summary": _typed("string", "The first line of its doc comment."),
    "approximate": _typed("boolean", "It has less than half of the description."),
}
_SYMBOLS = _PATHS | {"matches": _list(_object(_SYMBOL, _CUT | _APPROXIMATE))}
_PLACE = {
    "path": _typed("string", "From the root."),
    "line": _typed("number", "From 1."),
    "name": _typed("string", "As it stands on that line. Of `cart.total`, the last part is meant."),
}
_COLUMN = {"column": _typed("number", "In bytes from 1. Only needed if the line has the name twice.") | {"default": 0}}
_RESOLVED = {"column": _INTEGER, "resolved": _typed("boolean", "False if it may be a namesake.")}
_USE = _LINE | _RESOLVED | {"caller": _typed("string", "The definition that holds it, dotted; empty if none is known.")}
_COMMIT = {"hash": _STRING, "author": _STRING, "date": _STRING, "subject": _STRING}
_EVERY_REPLY = {
    "root": _typed("string", "The folder from which paths count."),
    "complete": _typed("boolean", "False if something could not be searched. Further pages do not make it false."),
    "approximate": _typed("boolean", "Some results on this page only resemble the query."),
    "cut": _typed("boolean", "Some lines on this page were shortened."),
    "notes": _list(_typed("string", "What is incomplete, approximate, cut or left out, and why.")),
}
_SOME_REPLIES = {
    "total": _typed("integer", "The number of results on all pages."),
    "read_as": _typed("string", "How the query was understood."),
    "cursor": _typed("string", "Pass it for the next page."),
}


def _tool(name: str, description: str, inputs: tuple[Json, Json], outputs: tuple[Json, Json]) -> Json:
    """Describes a tool. Each pair is the required fields, and the optional ones."""
    size = OUTLINE_RESULTS if name == "outline" else DEFAULT_RESULTS
    paging = {
        "maxResults": _typed("number", f"The most results on a page; {size} unless given."),
        "cursor": _typed("string", "From the previous reply to the same arguments. Each works once."),
    }
    return {
        "name": name,
        "description": description,
        "inputSchema": _object(inputs[0], inputs[1] | paging) | {"additionalProperties": False},
        "outputSchema": _object(outputs[0] | _EVERY_REPLY, outputs[1] | _SOME_REPLIES),
        "annotations": {"readOnlyHint": True, "openWorldHint": False},
    }


_QUERY = {"query": _STRING}
_CONSTRAINTS = {"constraints": _typed("string", f"Paths, or {CONSTRAINTS}.") | {"default": ""}}
_ALL = [
    _tool(
        "find_files",
        f"Find files by a fuzzy name or path; typos are allowed. The query may hold constraints: {CONSTRAINTS}.",
        (_QUERY, {}),
        (_PATHS | {"indexed": _typed("integer", "The number of files under the root.")}, {}),
    ),
    _tool(
        "grep",
        "Find lines. A query with a metacharacter is a regex, as for ripgrep, or text if that finds nothing; case "
        "counts if it has a capital. To choose files, put constraints in the query, before or after the pattern, as in "
        f"`src/ *.py send`: {CONSTRAINTS}. A file's path before the pattern limits the search to that file. "
        "For text exactly as it is written, use multi_grep.",
        (_QUERY, _OUTPUT),
        (_PATHS, _LINES),
    ),
    _tool(
        "multi_grep",
        "Find lines that hold any of these texts, exactly as written. Case counts if one has a capital. "
        "To choose files, give constraints such as `src/ *.py`.",
        ({"patterns": _list(_STRING)}, _CONSTRAINTS | _OUTPUT),
        (_PATHS, _LINES),
    ),
    _tool(
        "find_symbols",
        "Find where a function, type or constant is defined, by its name, a part of it, or `Class.method`. "
        "If no definition matches, it finds keys in YAML, TOML and JSON, and CSS selectors. "
        "To choose files, put constraints in the query as for grep: `src/ *.py send`.",
        (_QUERY, {}),
        (_SYMBOLS, {}),
    ),
    _tool(
        "find_code",
        "Find code by saying what it does, as in `retry a failed request`, when you do not know its name. It gives the "
        "best definition or line in each of the 20 likeliest files. To choose files, put constraints in the query as "
        "for grep.",
        (_QUERY, {}),
        (_PATHS | {"matches": _list(_object(_LINE, _DEFINITION | _DESCRIBED | _CUT))}, {}),
    ),
    _tool(
        "find_definition",
        "Find the definition that a name on a line refers to, through scopes, imports and the receiver's type. "
        "If it cannot be resolved, this lists the definitions of that spelling, and says so.",
        (_PLACE, _COLUMN),
        (_PATHS | {"matches": _list(_object(_SYMBOL | _RESOLVED, _CUT))}, {}),
    ),
    _tool(
        "find_uses",
        "Find the uses of the name on a line, which may be its definition or a use: first the resolved ones, then "
        "possible ones, each with its caller. Namesakes, comments, strings and other languages are only counted; "
        "grep lists them.",
        (_PLACE, _COLUMN),
        (_PATHS | {"matches": _list(_object(_USE, _CUT))}, {}),
    ),
    _tool(
        "outline",
        "List the definitions, keys, selectors or tests in one file, in order, with their first and last lines.",
        ({"path": _typed("string", "From the root.")}, {}),
        (_SYMBOLS, {}),
    ),
    _tool(
        "find_commits",
        "Find commits, the newest first, by words of the message or author, a hash, or a path that they changed. "
        "`git:branch` keeps those of this branch. A final `code:TEXT` finds those that added or removed the text.",
        (_QUERY, {}),
        ({"commits": _list(_object(_COMMIT, _CUT | _APPROXIMATE))}, {}),
    ),
]
TOOLS = {tool["name"]: tool for tool in _ALL}
