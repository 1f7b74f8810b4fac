"""Measures how many of the lines that plainly start a definition are listed, with neither Ctags nor a grammar.

A regular expression for each language picks the lines. One that is not listed is excused only for a reason that is
decided without our parsers: Pygments says that it is in a comment or a string, it stands under `#if 0`, or it is a
variable that indentation puts inside a function or another block of statements.
"""

import argparse
import asyncio
import re
import subprocess
from bisect import bisect_right
from collections import Counter, defaultdict
from pathlib import Path

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Other, String

from benchmarks.common import print_table
from fff_tui.match.symbol_names import NameTier, SymbolQuery
from fff_tui.repo import disk
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources.definition_prefilter import DefinitionPrefilter
from fff_tui.syntax.outline import Unparsed
from fff_tui.syntax.parsers import Parsers

LISTED, IN_TEXT, DISABLED, LOCAL, MISSED = OUTCOMES = ("Listed", "Comment or string", "`#if 0`", "Local", "Missed")

# In these, NAME is a function, type or macro, which counts anywhere. VALUE is a variable, constant or field.
NAME, VALUE = r"(?P<name>[^\W\d]\w*)", r"(?P<value>[^\W\d]\w*)"
WORDS = r"(?:@?[a-z]\w*(?:\([^()]*\))? |@[A-Z]\w*(?:\([^()]*\))? )*"  # modifiers and annotations
TYPE = r"[\w.:]+(?:<[^=;(){}]*>)?[?\[\]]*"
NO_STATEMENT = r"(?!(?:return|else|new|throw|await|yield|case|goto|delete|if|for|while|switch|do|using|typedef)\b)"
ACCESS = r"(?:public|private|protected|internal) (?:[a-z]+ )*"
SCRIPT = [
    rf"(?:export |default |declare |async )*function\*? {NAME} ?[(<]",
    rf"(?:export |default |declare |abstract |const )*(?:class|interface|enum) {NAME}(?: ?[{{<]| extends| implements)",
    rf"(?:export |declare )*type {NAME}(?:<.*>)? =",
    rf"(?:export |declare )*(?:const|let|var) {VALUE}(?: =|:|;)",
    rf"(?:[\w$]+\.)+{NAME} = (?:async )?(?:function\b|\([^()]*\) =>)",
    rf"{NAME}: (?:async )?function\b",
    rf"(?:(?:public|private|protected|static|async|get|set) )*(?!(?:if|for|while|switch|catch|with|function)\b)"
    rf"{NAME} ?\([^()'\"`]*\)(?:: [^=;]+)? \{{$",
]
C = [
    rf"# *define {NAME}",
    rf"(?:typedef |export )?(?:struct|union|enum|class|enum class) (?:[A-Z_]+ )?{NAME}"
    r"(?: final)?(?: ?:[^:;][^;]*$|\s*\{)",
    rf"typedef [^(){{]*[ *]{NAME};",
    rf"using {NAME} =",
    # A function's head: a type, a name and parameters, and then a brace on this line or the next.
    rf"{NO_STATEMENT}(?!:|.*\boperator\b)(?:[\w:]+(?:<[^=;(){{}}]*>)?[ *&]+)+(?:\w+::)*"
    rf"(?!(?:if|for|while|switch|constexpr)\b){NAME}\([^;{{}}]*\)(?: const| override| noexcept)*\s*\{{",
]
STARTS = {
    "Bash": [r"function (?P<name>[\w:.-]+)", r"(?P<name>[\w:.-]+) ?\(\)", rf"(?:export |readonly )?{VALUE}=\S*$"],
    "C": C,
    "C++": C,
    "C#": [
        rf"{WORDS}(?:class|struct|interface|enum|record)(?: class| struct)? {NAME}",
        rf"(?!.*\boperator\b){ACCESS}(?:{TYPE} )?{NAME}(?:<[\w, ]*>)?\(",
        rf"{ACCESS}(?!const |readonly ){TYPE} {NAME}(?: =|;| \{{|$)",
    ],
    "Go": [rf"func (?:\([^()]*\) )?{NAME}[(\[]", rf"type {NAME}[ \[]", rf"(?:var|const) (?!_ ){VALUE} "],
    "Java": [
        rf"{WORDS}(?:class|@?interface|enum|record) {NAME}",
        rf"{NO_STATEMENT}(?:{WORDS}(?:<[^()]*> )?{TYPE} ){NAME}\([^;]*\{{$",
        rf"{ACCESS}(?:<[^()]*> )?(?:{TYPE} )?{NAME}\(",
        rf"{ACCESS}{TYPE} {NAME}(?: =|;)",
    ],
    "JavaScript": SCRIPT,
    "Kotlin": [
        rf"{WORDS}(?:class|interface|object|typealias) {NAME}",
        rf"{WORDS}fun (?:<.*?> )?(?:{TYPE}\.)?{NAME}\(",
        rf"{WORDS}va[lr] (?:<.*?> )?(?:{TYPE}\.)?{VALUE}(?::| =| by |$)",
    ],
    "Lua": [
        rf"(?:local )?function (?:\w+[.:])*{NAME} ?\(",
        rf"(?:local )?(?:\w+\.)*{NAME} = function\b",
        rf"local {VALUE} =",
    ],
    "PHP": [
        rf"{WORDS}(?:class|interface|trait|enum) {NAME}",
        rf"{WORDS}function &?{NAME} ?\(",
        rf"{WORDS}const (?:\w+ )?{NAME} +=",
        rf"{ACCESS}(?:[\w?|\\]+ )?\${NAME}",
    ],
    "Python": [rf"(?:async )?def {NAME}[(\[]", rf"class {NAME}[(:\[]", rf"{VALUE}(?:: [^=]+)? = "],
    "Ruby": [
        r"(?:private |protected )?def (?:\w+\.)?(?P<name>[^\W\d]\w*[?!=]?)(?![\w.])",
        rf"(?:class|module) (?:\w*::)*{NAME}(?![\w:])",
        rf"attr_(?:reader|writer|accessor) :{NAME}",
        r"(?P<name>[A-Z]\w*) += ",
    ],
    "Rust": [
        rf"(?:pub(?:\([^()]*\))? |async |unsafe |const |default |extern (?:\"\w+\" )?)*fn {NAME} ?[(<]",
        rf"(?:pub(?:\([^()]*\))? |unsafe )*(?:struct|enum|union|trait|type|mod) {NAME}",
        rf"macro_rules! {NAME}",
        rf"(?:pub(?:\([^()]*\))? )?(?:const|static) (?:mut |ref )?(?!_:){VALUE}(?::| =)",
    ],
    "Swift": [
        rf"(?!import ){WORDS}(?:class|struct|enum|protocol|actor|typealias) "
        rf"(?!func |var |let |subscript|override |final ){NAME}",
        rf"{WORDS}func {NAME}[(<]",
        rf"(?!if |guard |while |case |for |catch ){WORDS}(?:let|var) (?!_ ){VALUE}(?::| =)",
    ],
    "TypeScript": SCRIPT,
}
SUFFIXES = {
    "Bash": ".sh .bash", "C": ".c", "C++": ".cc .cpp .cxx .hh .hpp", "C#": ".cs", "Go": ".go", "Java": ".java",
    "JavaScript": ".js .jsx .mjs .cjs", "Kotlin": ".kt", "Lua": ".lua", "PHP": ".php", "Python": ".py", "Ruby": ".rb",
    "Rust": ".rs", "Swift": ".swift", "TypeScript": ".ts .tsx",
}  # fmt: skip
LEXERS = {".tsx": "tsx", ".jsx": "jsx"}
HOLDS_MEMBERS = re.compile(
    rf"(?:pub(?:\([^()]*\))? |(?!fun |func |fn |def |function |va[lr] |let |if |for |return ){WORDS})"
    r"(?:class|struct|enum|interface|object|trait|impl|mod|namespace|extension|protocol|actor)\b"
    r"(?! (?:func|var|let)\b|[.(])|(?:\w+::)*\w+! ?\{"
)
ONLY_CONTINUES = re.compile(r"[)\]>{#]|where\b|$")
CONDITIONAL = re.compile(r"\s*#\s*(if|else|elif|endif)\w*\s*(0\s*(?:/|$))?")
LONGEST_LINE = 500  # a longer one is minified or data


def files_of(corpus):
    """By suffix alone. Headers go with whichever of C and C++ has more files."""
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=corpus, capture_output=True, text=True, check=True)
    paths = [
        path for path in listed.stdout.split("\0") if (corpus / path).is_file() and not (corpus / path).is_symlink()
    ]
    files = {name: [path for path in paths if path.endswith(tuple(each.split()))] for name, each in SUFFIXES.items()}
    if sources := max(files["C"], files["C++"], key=len):
        sources += [path for path in paths if path.endswith(".h")]
    return files


def starts_in(lines, language):
    """The line number, column and name of each plain definition, and whether it is of a value."""
    patterns = [re.compile(rf"[ \t]*+(?:{pattern})", re.MULTILINE) for pattern in STARTS[language]]
    for number, line in enumerate(lines, 1):
        has_brace_below = language in ("C", "C++") and number < len(lines) and lines[number].strip() == "{"
        text = line + " {" if has_brace_below else line
        if len(line) <= LONGEST_LINE and (found := next(filter(None, (each.match(text) for each in patterns)), None)):
            yield number, found.start(found.lastgroup), found[found.lastgroup], found.lastgroup == "value"


class Excuses:
    """Why a line of one file need not be listed."""

    def __init__(self, path, lines, language):
        self._lines = lines
        lexer = get_lexer_by_name(LEXERS.get(Path(path).suffix, language.lower()))
        tokens = list(lexer.get_tokens_unprocessed("\n".join(lines) + "\n"))
        self._token_starts = [start for start, _, _ in tokens]
        self._token_types = [kind for _, kind, _ in tokens]
        self._line_starts = [0]
        for line in lines:
            self._line_starts.append(self._line_starts[-1] + len(line) + 1)
        self._disabled = set(disabled_lines(lines)) if language in ("C", "C++") else set()

    def of(self, number, column, *, is_value):
        if number in self._disabled:
            return DISABLED
        if is_value and not all(map(HOLDS_MEMBERS.match, self._enclosing(number))):
            return LOCAL
        return IN_TEXT if self._is_text(number, column) else None

    def _is_text(self, number, column):
        kind = self._token_types[bisect_right(self._token_starts, self._line_starts[number - 1] + column) - 1]
        is_comment = kind in Comment and kind not in Comment.Preproc
        return is_comment or kind in Other or (kind in String and kind not in String.Symbol)

    def _enclosing(self, number):
        """The lines above that are indented less and less."""
        indent = indent_of(self._lines[number - 1])
        while indent and (number := number - 1):
            line = self._lines[number - 1]
            is_outer = indent_of(line) < indent and not ONLY_CONTINUES.match(line.strip())
            if is_outer and not self._is_text(number, indent_of(line)):
                indent = indent_of(line)
                yield line.strip()


def indent_of(line):
    return len(line) - len(line.lstrip())


def disabled_lines(lines):
    branches = []
    for number, line in enumerate(lines, 1):
        if found := CONDITIONAL.match(line):
            branches = branches if found[1] == "if" else branches[:-1]
            branches += [] if found[1] == "endif" else [bool(found[2])]
        elif any(branches):
            yield number


async def listed_in(parsers, corpus, path):
    """The line and the name of each definition. A file that is over a limit has none."""
    try:
        definitions = (await parsers.outline(corpus / path)).definitions
    except Unparsed:
        return set()
    return {(found.line, found.name.partition("(")[0]) for found in definitions}


def is_searched(corpus, path, name):
    """Whether a search for the name would parse the file."""
    return any(DefinitionPrefilter(corpus, SymbolQuery(name, True), NameTier.ANY_CASE, keep_case=True).possible([path]))


async def outcomes_of(parsers, corpus, path, language):
    """Each plain definition's line, and what became of it."""
    try:
        lines = disk.split_lines(disk.read_text(corpus / path, 100 * disk.MIB))
    except disk.NoText:
        return
    listed, excuses = await listed_in(parsers, corpus, path), Excuses(path, lines, language)
    names = {name for _, name in listed}
    for number, column, name, is_value in starts_in(lines, language):
        line = lines[number - 1]
        # A variable is listed where it is first assigned.
        is_assigned_again = is_value and language in ("Bash", "Lua", "Python") and name in names and not indent_of(line)
        is_listed = ((number, name) in listed or is_assigned_again) and is_searched(corpus, path, name)
        outcome = LISTED if is_listed else excuses.of(number, column, is_value=is_value) or MISSED
        yield f"{path}:{number}: {line.strip():.110}", outcome


async def measure(arguments):
    parsers, counts, repositories = Parsers(Tasks()), defaultdict(Counter), defaultdict(list)
    for corpus in arguments.corpora:
        for language, paths in files_of(corpus).items():
            if len(paths) < arguments.fewest or language not in arguments.languages:
                continue
            repositories[language].append(corpus.name)
            for path in paths:
                async for line, outcome in outcomes_of(parsers, corpus, path, language):
                    counts[language][outcome] += 1
                    if outcome == MISSED and arguments.misses:
                        print(f"{corpus.name}/{line}")
    await parsers.close()
    rows = [
        (language, ", ".join(repositories[language]), *(f"{count[each]:,}" for each in OUTCOMES), share(count))
        for language, count in sorted(counts.items())
    ]
    print_table(("Language", "Repositories", *OUTCOMES, "Share"), rows)


def share(count):
    """Excused lines count neither way."""
    return f"{count[LISTED] / max(1, count[LISTED] + count[MISSED]):.2%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=lambda path: Path(path).resolve(), help="Git repositories")
    parser.add_argument("--languages", nargs="+", choices=STARTS, default=STARTS)
    parser.add_argument("--fewest", type=int, default=15, help="leave out a language with fewer files in a repository")
    parser.add_argument("--misses", action="store_true", help="print each one")
    asyncio.run(measure(parser.parse_args()))


if __name__ == "__main__":
    main()
