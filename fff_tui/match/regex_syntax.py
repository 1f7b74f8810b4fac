"""Rewrites a valid regex in ripgrep's syntax for its three readers.

Rust's engine decides which lines match, Python's `regex` finds where, and FFF proposes the files.
"""

import re
from typing import NamedTuple

from fff_tui.match.rust_regex import escape
from fff_tui.query.options import QueryError

# NUL stands in for bytes that are not UTF-8, which no class matches in ripgrep.
WITHIN_LINE = r"&&[^\x00\x0a\x0d]"
ASCII = r"&&[\x00-\x7f]"
CONTROLS = {"a": "\a", "f": "\f", "t": "\t", "n": "\n", "r": "\r", "v": "\v"}
# FFF's index infers pairs of letters from neighbouring parts of a regex, and gets that wrong for all but
# printable ASCII. An empty group on both sides hides a part from its neighbours.
FENCE = "()"
OPAQUE_BRANCH = r"|\x00\x00"


class Spelling(NamedTuple):
    rust: str
    python: str
    engine: str
    is_plain: bool = False  # a printable ASCII literal


LINE_START = Spelling("^", r"(?<![^\r])", r"(?:^|(?u:\x{feff}))")
LINE_END = Spelling("$", r"(?![^\r])", "$")
BOUNDARIES = {
    "b": r"\b", "B": r"\B", "<": r"\m", ">": r"\M", "b{start}": r"\m", "b{end}": r"\M",
    "b{start-half}": r"(?<!\w)", "b{end-half}": r"(?!\w)",
}  # fmt: skip


class Translation:
    """`branches` holds the top-level alternatives, each as its consecutive parts."""

    def __init__(self, pattern: str, *, ignore_case: bool) -> None:
        self.literals = ""
        self.ignores_case_anywhere = ignore_case
        self._ignore_case = ignore_case
        self._flags = {"u", "i"} if ignore_case else {"u"}
        self._pattern = pattern
        self._position = 0
        self.branches = self._alternatives()

    @property
    def whole(self) -> Spelling:
        return _alternation(self.branches)

    def _take(self, expression: str) -> re.Match[str] | None:
        found = re.compile(expression, re.DOTALL).match(self._pattern, self._position)
        if found:
            self._position = found.end()
        return found

    def _next(self, expression: str) -> re.Match[str] | None:
        if "x" in self._flags:
            self._take(r"(?:\s|#[^\n]*)*")
        return self._take(expression)

    def _alternatives(self) -> list[list[Spelling]]:
        branches: list[list[Spelling]] = [[]]
        while not self._next(r"\)|\Z"):
            if self._take(r"\|"):
                branches.append([])
            elif found := self._take(r"\(\?([a-zA-Z-]+)\)"):
                self._set_flags(found[1])
            elif found := self._take(r"([*+?]|\{[\d\s,]+\})(\??)"):
                branches[-1].append(self._repeat(branches[-1].pop(), "".join(found[1].split()), bool(found[2])))
            else:
                branches[-1].append(self._atom())
        return branches

    def _set_flags(self, change: str) -> None:
        on, _, off = change.partition("-")
        self._flags = (self._flags | set(on)) - set(off)
        self.ignores_case_anywhere |= "i" in self._flags

    def _repeat(self, part: Spelling, count: str, lazy: bool) -> Spelling:
        suffix = count + "?" * (lazy != ("U" in self._flags))
        # With a count, the index also pairs the part's end with its start.
        engine = part.engine.removeprefix(FENCE).removesuffix(FENCE)
        engine = f"({engine}){OPAQUE_BRANCH}" if count.startswith("{") else engine
        return Spelling(f"(?:{part.rust}){suffix}", f"(?:{part.python}){suffix}", _fenced(f"(?:{engine}){suffix}"))

    def _atom(self) -> Spelling:
        if found := self._take(r"\((?:\?P?<[^>]*>|\?([a-zA-Z-]*):)?"):
            outer = self._flags
            self._set_flags(found[1] or "")
            group = _alternation(self._alternatives())
            self._flags = outer
            return group._replace(engine=_fenced(group.engine))
        if self._take(r"\^|\\A"):
            return LINE_START._replace(engine=_fenced(LINE_START.engine))
        if self._take(r"\$|\\z"):
            return LINE_END
        if found := self._take(r"\\(b\{[a-z-]+\}|[bB<>])"):
            rust, python = ("u", "u") if "u" in self._flags else ("-u", "a")
            boundary = f"(?{rust}:{found[0]})"
            return Spelling(boundary, f"(?{python}:{BOUNDARIES[found[1]]})", boundary)
        if self._take(r"\."):
            return Spelling(r"[^\x00\x0a\x0d]", r"[^\x00\x0a\x0d]", _fenced("(?u:.)"))
        if members := self._bracket() or self._named_class():
            spelled = self._cased(f"[{members}{WITHIN_LINE}]")
            return Spelling(spelled, spelled, _fenced(rf"(?u{self._case_flag}:[{members}--\x0a])"))
        return self._literal(self._character())

    def _literal(self, character: str) -> Spelling:
        if character in "\n\r\0":
            raise QueryError("A search stays within one line of text, so it cannot hold a line break or a NUL.")
        escaped = escape(character)
        is_plain, cased = " " <= character <= "~", self._cased(escaped)
        return Spelling(cased, cased, escaped if is_plain else _fenced(f"(?u:{escaped})"), is_plain)

    @property
    def _case_flag(self) -> str:
        return "i" if "i" in self._flags else "-i"

    def _cased(self, source: str) -> str:
        return source if ("i" in self._flags) == self._ignore_case else f"(?{self._case_flag}:{source})"

    def _named_class(self) -> str:
        if found := self._take(r"\\[pP](?:\{[^}]*\}|.)"):
            source = "".join(found[0].split())
            return re.sub(r"\\(.)(.*)!=", lambda part: f"\\{part[1].swapcase()}{part[2]}=", source)
        if found := self._take(r"\\([dswDSW])"):
            return found[0] if "u" in self._flags else rf"[{'^' * found[1].isupper()}\{found[1].lower()}{ASCII}]"
        return ""

    def _bracket(self) -> str:
        if not self._take(r"\["):
            return ""
        members = "[^" if self._next(r"\^") else "["
        if found := self._next(r"-+|\]"):  # at the start these are literals
            self.literals += found[0]
            members += escape(found[0])
        while not self._next(r"\]"):
            if found := self._take(r"\[:(\^?)(al(?:num|pha)|ascii|blank|cntrl|x?digit|graph|(?:low|upp)er|print|punct|space|word):\]"):  # fmt: skip  # noqa: E501
                members += f"[{found[1]}[:{found[2]}:]{ASCII}]"
            elif found := self._take(r"&&|--|~~"):
                members += found[0]
            elif nested := self._bracket() or self._named_class():
                members += nested
            else:
                members += escape(self._character())
                if self._next(r"-(?![\]-])"):
                    members += "-" + escape(self._character())
        return members + "]"

    def _character(self) -> str:
        if found := self._next(r"\\[xuU]\{([^}]*)\}|\\x(..)|\\u(.{4})|\\U(.{8})"):
            character = chr(int("".join(digits or "" for digits in found.groups()).replace(" ", ""), 16))
        else:
            found = self._take(r"\\(.)|(.)")
            assert found  # Rust has accepted the pattern, so it does not end here
            character = found[2] or CONTROLS.get(found[1], found[1])
        self.literals += character
        return character


def _fenced(source: str) -> str:
    return f"{FENCE}{source}{FENCE}"


def _alternation(branches: list[list[Spelling]]) -> Spelling:
    rust = ["".join(part.rust for part in branch) for branch in branches]
    python = ["".join(part.python for part in branch) for branch in branches]
    engine = ["".join(part.engine for part in branch) for branch in branches]
    return Spelling(f"(?:{'|'.join(rust)})", f"(?:{'|'.join(python)})", engine_alternation(engine))


def engine_alternation(branches: list[str]) -> str:
    """Capturing each branch keeps Rust from merging their common start, which would undo the fences."""
    return "(?:" + "|".join(f"({branch})" for branch in branches).replace(FENCE * 2, FENCE) + ")"
