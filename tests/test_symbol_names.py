"""How a definition's name is matched, and the regexes that find its file."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.match.regex import compile_test
from fff_tui.match.symbol_names import NameTier, SymbolQuery


def tier(text, name, container="", **options):
    score = SymbolQuery(text, **options).score(name, container)
    return score and NameTier.of(score)


@pytest.mark.parametrize(
    ("text", "name", "expected", "marked"),
    [
        ("get_queryset", "get_queryset", NameTier.EXACT, "get_queryset"),
        ("validationerror", "ValidationError", NameTier.ANY_CASE, "ValidationError"),
        ("getqueryset", "get_queryset", NameTier.JOINED, "get_queryset"),
        ("get_query_set", "getQuerySet", NameTier.JOINED, "getQuerySet"),
        ("get queryset", "get_queryset", NameTier.JOINED, "get_queryset"),
        ("get_q", "get_queryset", NameTier.START, "get_q"),
        ("kmall", "__kmalloc", NameTier.START, "kmall"),
        ("set", "reset_set", NameTier.WORD, "set"),
        ("response", "HTTPResponse", NameTier.WORD, "Response"),
        ("ueryse", "get_queryset", NameTier.INSIDE, "ueryse"),
        ("getquery", "do_get_queryset", NameTier.JOINED_PART, "get_query"),
        ("get_qeuryset", "get_queryset", NameTier.TYPO, "get_queryset"),
        ("log::info", "log::info", NameTier.EXACT, "log::info"),
        ("getting st", "Getting started", NameTier.START, "Getting st"),
        ("#count", "#count", NameTier.EXACT, "#count"),
        ("empty?", "empty?", NameTier.EXACT, "empty?"),
        ("größe", "Größe", NameTier.ANY_CASE, "Größe"),
        ("Page.", "Page", NameTier.EXACT, "Page"),
    ],
)
def test_each_way_of_naming_has_its_tier_and_highlight(text, name, expected, marked):
    assert tier(text, name) is expected
    assert [name[start:end] for start, end in SymbolQuery(text).spans(name)] == [marked]


def test_other_names_do_not_match():
    assert tier("save", "delete") is None
    assert tier("gte", "get") is None  # too short for a typo
    assert SymbolQuery("save").spans("delete") == []


def test_an_empty_query_matches_everything():
    assert tier("", "anything", "Anywhere")
    assert SymbolQuery("").spans("anything") == []


@pytest.mark.parametrize(
    ("text", "best_first"),
    [
        ("page", ["page", "Page", "_page", "pages", "Pages", "page_count", "get_page", "homepage", "pgae"]),
        ("getqueryset", ["get_queryset", "GetQuerySetTests", "do_get_queryset"]),
        ("validation_eror", ["validation_error", "validation_errors_of", "valid_tion_error"]),
    ],
)
def test_closer_names_score_higher(text, best_first):
    scores = [SymbolQuery(text).score(name, "") for name in best_first]
    assert scores == sorted(set(scores), reverse=True)


@pytest.mark.parametrize("text", ["Admin.save", "Admin::save", "Admin save", "admin#save", "Admin->save"])
def test_a_container_can_come_before_the_name(text):
    assert tier(text, "save", "site.Admin") is NameTier.EXACT
    assert tier(text, "save", "AdminSite") is NameTier.START
    assert tier(text, "save", "ModelAdmin") is NameTier.INSIDE
    assert tier(text, "save", "Model") is None
    assert tier(text, "save") is None
    assert SymbolQuery(text).spans("save_model") == [(0, 4)]


def test_containers_must_come_in_order():
    assert tier("a::b::run", "run", "a.x.b") is NameTier.EXACT
    assert tier("b::a::run", "run", "a.x.b") is None


def test_case_can_be_kept():
    assert tier("Page", "Page", keep_case=True) is NameTier.EXACT
    assert tier("Url", "url", keep_case=True) is None
    assert not compile_test(SymbolQuery("Url", keep_case=True).regex_for(NameTier.INSIDE))("url")


def test_a_query_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(SymbolQuery("A.b"))).score("b", "A") == SymbolQuery("A.b").score("b", "A")


def test_the_regex_for_a_lower_tier_lets_more_through():
    names = ["get_rows", "forget_rows", "getrows", "get_rwos", "other"]
    tests = [
        compile_test(SymbolQuery("get_rows").regex_for(tier))
        for tier in (NameTier.INSIDE, NameTier.JOINED, NameTier.TYPO)
    ]
    assert [sum(map(test, names)) for test in tests] == [2, 3, 4]


def test_the_regex_for_a_long_name_fits_the_engine():
    name = "very_long_name" * 40
    for text in map(SymbolQuery(name).regex_for, NameTier):
        assert len(text) < 900
        assert compile_test(text)(name)


def test_no_match_is_worse_than_the_least():
    query = SymbolQuery("A.rows", least=NameTier.ANY_CASE)
    assert [bool(query.score(name, "A")) for name in ("Rows", "rows_of", "rwos")] == [True, False, False]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text("abÉé_-$", min_size=1, max_size=14), st.data())
def test_a_name_holds_the_regex_for_its_tier_or_a_better_one(name, data):
    start, end = sorted(data.draw(st.integers(0, len(name))) for _ in range(2))
    edited = name[:start] + data.draw(st.text("aB_ .", max_size=2)) + name[end:]
    for text in (edited, name[start:end], name.swapcase(), name.replace("_", "")):
        query = SymbolQuery(text)
        if score := query.score(name, "a.b"):
            tiers = [tier for tier in NameTier if tier >= NameTier.of(score)]
            assert any(compile_test(query.regex_for(tier))(name.lower()) for tier in tiers)
            assert all(0 <= start < end <= len(name) for start, end in query.spans(name))
