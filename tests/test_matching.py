"""The line matchers against ripgrep, with no server."""

import itertools
import os
import re
import tempfile
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.engine.fff_query import MAX_QUERY_BYTES, engine_query
from fff_tui.match.lines import build_matcher
from fff_tui.match.regex import automaton, compile_test
from fff_tui.match.regex.pattern import shortest_match
from fff_tui.query.options import Case, Options, QueryError
from fff_tui.repo import disk
from fff_tui.sources.scan import Tally, scan_files, tally_file
from tests.conftest import needs
from tests.support import generating
from tests.support.oracle import Query, ripgrep_query
from tests.support.repos import write

EXAMPLES = int(os.environ.get("MATCHING_EXAMPLES", "200"))
seeded = settings(generating.seeded, max_examples=EXAMPLES)
# Searched along with what is generated, so that nearly every query has lines to find.
MIXED_LINES = b"\n".join([*generating.mixed_lines(400), b""])


def matcher_for(text, mode="regex", **options):
    return build_matcher(mode, text, Options(**options))


def hits(root, matcher, name="a"):
    batches = scan_files(root, [name], matcher, Options(), {})
    return [(row.path, row.line, row.column, row.text) for rows in batches for row in rows]


def tally(root, matcher, name="a"):
    steps = tally_file(root, name, matcher)
    try:
        while True:
            next(steps)
    except StopIteration as finished:
        return finished.value


def assert_as_ripgrep(root, content, query):
    write(root, {"a": content})
    expected = ripgrep_query(root, query, ["a"])
    matcher = matcher_for(query.text, query.mode, case=Case(query.case), word=query.word)
    assert hits(root, matcher) == expected
    assert tally(root, matcher).lines == len(expected)
    return matcher, expected


@needs("rg")
@seeded
@given(generating.queries(can_be_empty=True), generating.contents, st.sampled_from([False, True, True]))
def test_lines_and_columns_equal_ripgreps(query, content, mixes):
    if mixes:
        content = MIXED_LINES + content
    if not shortest_match(matcher_for(query.text, query.mode).pattern.tree):
        content = re.sub(b"\r+\n", b"\n", content)  # ripgrep also finds empty matches inside a CRLF
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        matcher, expected = assert_as_ripgrep(root, content, query)
        assert tally(root, matcher).has_whole_word == bool(ripgrep_query(root, query._replace(word=True), ["a"]))
        for *_, text in expected:
            assert_holds_a_literal(matcher.pattern, text)


def assert_holds_a_literal(pattern, line):
    literals = pattern.literals
    assert all(literal and literal.isascii() and literal.isprintable() for literal in literals)
    if pattern.ignores_case:
        line = line.replace("\u017f", "s").replace("İ", "?").lower()
        literals = [literal.lower() for literal in literals]
    assert not literals or any(literal in line for literal in literals)


SMALL_LINES = ["".join(letters) for length in range(7) for letters in itertools.product("abA", repeat=length)]
small_regexes = st.recursive(
    st.sampled_from(["a", "b", "A", "ab", ".", "^", r"\b", "()"]),
    lambda inner: st.one_of(
        generating.joined(inner, 2, 4),
        st.builds("({}|{})".format, inner, inner),
        st.builds("({}){}".format, inner, st.sampled_from(generating.COUNTS)),
        st.builds("(?i:{})".format, inner),
    ),
    max_leaves=8,
)


@seeded
@given(small_regexes)
def test_every_matching_line_holds_a_literal(source):
    pattern = matcher_for(source, case=Case.SENSITIVE).pattern
    for line in filter(compile_test(source), SMALL_LINES):
        assert_holds_a_literal(pattern, line)


@seeded
@given(
    st.text("abkİé", min_size=1, max_size=14),
    st.text("abKi\u212aİé", max_size=2),
    st.integers(0, 14),
    st.integers(0, 2),
)
def test_every_approximate_line_holds_a_literal(word, inserted, at, dropped):
    matcher = matcher_for(word, "fuzzy")
    found = list(matcher.matching_lines(f"{word}\n{word[:at]}{inserted}{word[at + dropped :]}\n".encode()))
    assert found
    for _, text, _ in found:
        assert_holds_a_literal(matcher.pattern, text)


@needs("rg")
@pytest.mark.parametrize("encoding", ["latin-1", "cp1251", "cp437", "mac-roman", "shift-jis", "gbk", "euc-kr", "big5"])
def test_word_edges_in_legacy_encodings(tmp_path, encoding):
    neighbours = "é°ñ«Яю日本、한 "
    lines = [f"{lead}{a}C{b}" for lead in ("20", " ", "") for a in neighbours for b in neighbours]
    content = "\n".join(["un café noir", "plan C", *lines]).encode(encoding, "ignore")
    for word in ("caf", "C"):
        assert_as_ripgrep(tmp_path, content, Query("text", [word], "smart", word=True))
    for source in (r"\bC\b", r"\BC", r"C\B", r"\<C\b{end-half}"):
        assert_as_ripgrep(tmp_path, content, Query("regex", [source], "smart", word=False))


@needs("rg")
@pytest.mark.parametrize(
    ("source", "content"),
    [
        ("is", "İstanbul is big\n"),
        (r"\w{1,255} big", f"İstanbul is big\n big\n{'é' * 300} big\n"),
        (".{10000}", f"{'é' * 500}\n{'x' * 500}\r{'x' * 10_000}\n"),
        (r"\d{2000}", f"{'7' * 1999}x{'7' * 1999}\nx{'7' * 2000}\n"),
        (r"\w" * 250, f"{'a' * 249} b\n {'a' * 250}\n"),
        ("a{0}{99999999}b", "a\nab\n"),
        ("(a+)+b|c", f"{'a' * 5000}c\n"),
        (r"(x|xx|\w)+y|\Az|z\z", f"{'x' * 5000} xy\n\rz\r \n z"),
    ],
    ids=lambda value: ascii(value)[:16],
)
def test_hard_patterns(tmp_path, source, content):
    matcher, expected = assert_as_ripgrep(tmp_path, content, Query("regex", [source], "smart", word=False))
    assert expected
    request = engine_query(matcher.pattern)
    assert len(request) <= MAX_QUERY_BYTES
    assert all(compile_test(f"(?m){request}")(text) for *_, text in expected)  # with the engine's limit on size


@needs("rg")
@settings(seeded, max_examples=EXAMPLES // 4)
@given(generating.regexes)
def test_columns_are_the_same_from_a_backward_reading_with_little_memory(source):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(automaton, "SPARE_CHARACTERS", -1000)
        patch.setattr(automaton, "MAX_CACHED_STEPS", 1000)
        assert_as_ripgrep(Path(folder), MIXED_LINES, Query("regex", [source], "smart", word=False))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("(a?){999999}", "too large"),
        ("a{9999}{9999}", "too large"),
        ("a" + "+" * 200, "nested"),
        (r"(?-u:\xff)", "UTF-8"),
    ],
)
def test_patterns_past_a_limit_are_refused(source, cause):
    with pytest.raises(QueryError, match=cause):
        matcher_for(source)


@pytest.mark.parametrize(
    ("mode", "text", "stretch", "expected"),
    [
        ("text", "is", (0, None), [(9, 11), (14, 16), (17, 19)]),
        ("regex", "is", (0, None), [(9, 11), (14, 16), (17, 19)]),
        ("text", "is", (10, 15), [(14, 16)]),
        ("regex", r"\bi.", (14, 18), [(17, 19)]),
        ("regex", r"t\w+|t", (0, None), [(2, 8), (12, 16)]),
        ("regex", r"t\w+?", (0, None), [(2, 4), (12, 14)]),
    ],
)
def test_highlights(mode, text, stretch, expected):
    assert matcher_for(text, mode).spans("İstanbul is this i\u017f", *stretch) == expected


@needs("rg")
@pytest.mark.parametrize(("mode", "text"), [("text", "ask"), ("any", "ask end"), ("regex", r"as[k]\b")])
def test_matches_at_the_seams_of_blocks_and_in_very_long_lines(tmp_path, mode, text):
    block = disk.BLOCK_BYTES
    lines = ["x" * (block - 2) + "ask", "x" * (5 * block - 2) + "A\u017f\u212a", "ask\r", "y" * 6 * block, "ask"]
    assert_as_ripgrep(tmp_path, "\n".join(lines), Query(mode, text.split(), "smart", word=False))


def test_tally(tmp_path):
    files = {
        "plain": "a needle, a needle\n" + "x\n" * 100_000 + "needles\n",
        "part": "needles\n",
        "minified": "/* licence */\n" + "needle;" * 200,
        "generated": "// Code generated by a tool. DO NOT EDIT.\nneedle\n",
        "none": "x\n",
        "binary": "needle\n" * 100_000 + "\0",
    }
    write(tmp_path, files)
    for mode in ("text", "regex"):
        matcher = matcher_for("needle", mode)
        assert tally(tmp_path, matcher, "plain") == Tally(2, True, False, False)
        assert tally(tmp_path, matcher, "part") == Tally(1, False, False, False)
        assert tally(tmp_path, matcher, "minified") == Tally(1, True, True, False)
        assert tally(tmp_path, matcher, "generated") == Tally(1, True, False, True)
        assert tally(tmp_path, matcher, "none") == Tally(0, False, False, False)
        with pytest.raises(disk.NoText):
            tally(tmp_path, matcher, "binary")


@pytest.mark.parametrize("ending", [b"\n", b"\xff\n"])
def test_a_huge_line_with_an_emoji_takes_about_its_own_size(tmp_path, ending):
    size = 16 * disk.MIB
    write(tmp_path, {"a": "😀".encode() + b"x" * size + ending})
    queries = [("needle", "text"), ("ne+dle", "regex"), ("xxxxxx needle", "fuzzy"), ("é", "text")]
    matchers = [matcher_for(text, mode) for text, mode in queries]
    tracemalloc.start()
    try:
        for matcher in matchers:
            tally(tmp_path, matcher)
            hits(tmp_path, matcher)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    copies = 1 if ending == b"\n" else 2  # Rust takes only valid text
    assert peak < (copies + 0.3) * size


def test_a_typo_is_found_across_the_seams_of_a_very_long_line(tmp_path):
    before = 4 * disk.BLOCK_BYTES - 3
    write(tmp_path, {"a": "-" * before + "neelde" + "-" * 100})
    assert [hit[:3] for hit in hits(tmp_path, matcher_for("needle", "fuzzy"))] == [("a", 1, before + 1)]
