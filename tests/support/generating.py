"""Random file contents and queries, made of the pieces on which matchers go wrong."""

import random

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

from fff_tui.query.options import Case
from tests.support.oracle import Query

PLAIN = ["a", "b", "ab", "foo", "Foo", "s", "k", "i", "S", "K", "I", "_", "0", " ", " ", "\\E", *"!*[\\/.-{"]
# The long s and the Kelvin sign fold to ASCII. İ and ß change length in other cases, and ı looks as if it folded.
FOLDING = ["é", "É", "\u017f", "\u212a", "İ", "ı", "ß", "ẞ", "ss", "Σ", "ς"]
TEXT = [*PLAIN, *FOLDING, "\t", "日", "😀", "\u0301", "²", "Ⓐ"]
# Latin-1's é and °, half of a character, a byte that UTF-8 never has, and Shift JIS.
INVALID = [b"\xe9", b"\xb0", b"\xb0\xb0\xb0", b"\xe6\x97", b"\xff", b"\x93\xfa"]
CLASSES = [
    ".", r"\s", r"\w", r"\W", r"\d", "[a-f]", "[^o]", "[é0]", "[h-t]", r"\p{Lu}", r"\PL", "[[:upper:]]",
    r"[\w--[a-c]]", r"(?-u:\w)", r"(?-u:[r-t])",
]  # fmt: skip
EDGES = [r"\b", r"\B", "^", "$", r"\<", r"\>", r"\b{start-half}", r"\b{end-half}", r"(?-u:\b)"]
COUNTS = ["*", "+", "?", "{2}", "{1,2}", "{2,}", "{0}", "+?", "*?", "??", "{0,70}"]
LINE_PIECES = [*(piece.encode() for piece in TEXT), b"\r", *INVALID]

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate, Phase.shrink],
    suppress_health_check=list(HealthCheck),
)


def joined(pieces, least, most, nothing=""):
    return st.lists(pieces, min_size=least, max_size=most).map(nothing.join)


def without_leading_stray(line):
    """Whether ripgrep looks back from such a byte to the line before depends on how it optimised the pattern."""
    return line.lstrip(bytes(range(0x80, 0xC0)))


def mixed_lines(count):
    """The same lines each time."""
    chance = random.Random(0)
    return [without_leading_stray(b"".join(chance.choices(LINE_PIECES, k=chance.randrange(9)))) for _ in range(count)]


lines = joined(st.sampled_from(LINE_PIECES), 0, 8, b"").map(without_leading_stray)
contents = st.builds(
    lambda ending, texts, is_ended: ending.join([*texts, b""] if is_ended else texts),
    st.sampled_from([b"\n", b"\n", b"\r\n"]),
    st.lists(lines, max_size=14),
    st.booleans(),
)

literals = joined(st.sampled_from(PLAIN), 1, 2) | joined(st.sampled_from(TEXT), 1, 2)
characters = st.sampled_from(TEXT).map(lambda text: f"\\{text}" if text[0] in "*[\\.{" else text)
atoms = characters | st.sampled_from(CLASSES)
edges = st.sampled_from(EDGES)
bodies = st.recursive(
    atoms | edges,
    lambda inner: st.one_of(
        joined(inner, 2, 3),
        st.builds("({}|{})".format, inner, inner),
        st.builds("({}){}".format, inner, st.sampled_from(COUNTS)),
        st.builds("(?{}:{})".format, st.sampled_from(["i", "-i", "U"]), inner),
    ),
    max_leaves=5,
)
regexes = st.builds("{}{}{}{}".format, st.just("") | edges, atoms, st.just("") | bodies, st.just("") | edges)


@st.composite
def queries(draw, *, can_be_empty):
    """`can_be_empty` adds regexes whose match may have no characters."""
    mode = draw(st.sampled_from(["text", "regex", "regex", "any"]))
    pattern = literals if mode != "regex" else regexes | bodies if can_be_empty else regexes
    patterns = [draw(pattern) for _ in range(2 if mode == "any" else 1)]
    return Query(mode, patterns, draw(st.sampled_from(Case)), draw(st.booleans()))
