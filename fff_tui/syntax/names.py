"""Finds the names in one line that are worth following, without a parser."""

import re

from fff_tui.syntax.languages import language_of
from fff_tui.text import Span

# Words that often name something, such as `type`, `match` or `get`, are left out even where they are reserved.
_COMMON = "if else for while return break continue true false"
_C = (
    f"{_COMMON} case char const default define do double elif endif enum extern float goto ifdef ifndef include "
    "inline int long pragma register short signed sizeof static struct switch typedef undef union unsigned void "
    "volatile bool NULL auto class constexpr explicit friend namespace noexcept nullptr operator override private "
    "protected public template this typename using virtual"
)
_JAVASCRIPT = (
    f"{_COMMON} as async await case class const default do export extends finally from function import in instanceof "
    "let new null of static super switch this throw try typeof undefined var void yield"
)
_TYPESCRIPT = (
    f"{_JAVASCRIPT} abstract any boolean declare enum implements interface keyof namespace never number private "
    "protected public readonly satisfies string unknown"
)
_JAVA = (
    f"{_COMMON} abstract byte case catch char class default do double enum finally float int interface long new null "
    "private protected public short static switch this throw try var void volatile"
)
KEYWORDS = {
    language: frozenset(words.split())
    for language, words in {
        "Python": "if else for while return break continue True False None and as assert async await class cls def "
        "del elif except finally from global import in is lambda nonlocal not or pass raise self try with yield",
        "JavaScript": f"{_JAVASCRIPT} catch",
        "TypeScript": f"{_TYPESCRIPT} catch",
        "TSX": f"{_TYPESCRIPT} catch",
        "Go": "if else for return break continue true false bool byte case chan const default defer fallthrough func "
        "go goto import int interface map nil package range select string struct switch type var",
        "Rust": f"{_COMMON} as async await bool const crate dyn enum extern fn impl in let loop match mod move mut pub "
        "ref self Self static str struct super trait type u8 u16 u32 u64 usize i32 i64 unsafe use where",
        "C": _C,
        "C++": f"{_C} catch delete new throw try",
        "Java": f"{_JAVA} assert boolean extends final implements import instanceof package super synchronized throws",
        "C#": f"{_JAVA} as async await base bool const foreach get in internal is namespace object out override "
        "partial readonly ref sealed set string struct typeof using virtual",
        "Kotlin": f"{_COMMON} abstract as by catch class companion const do enum finally fun import in interface "
        "internal is null object override package private protected public super suspend this throw try val var when",
        "Swift": f"{_COMMON} as async await case catch class default defer do enum extension fileprivate func guard "
        "import in internal is let nil override private protocol public self Self static struct super switch throw "
        "throws try var where",
        "Ruby": "if else for while return break true false and begin case class def do elsif end ensure in module nil "
        "not or rescue self super then unless until when yield",
        "PHP": f"{_COMMON} abstract as case catch class const do echo elseif extends final finally fn foreach function "
        "implements instanceof interface namespace new null private protected public self static switch this throw "
        "trait try use",
        "Lua": "if else for while return break true false and do elseif end function goto in local nil not or repeat "
        "self then until",
        "Bash": f"{_COMMON} case declare do done elif esac export fi function in local readonly then until",
    }.items()
}
PLAIN_NAME = r"(?<![\w\\])[^\W\d]\w*"  # the backslash leaves out the `n` of `\n`
_SCRIPT_NAME = r"(?<![\w\\$])(?:[^\W\d]|\$(?!\{)|#(?=[^\W\d]))[\w$]*"
NAME_PATTERNS = {
    "JavaScript": _SCRIPT_NAME,
    "TypeScript": _SCRIPT_NAME,
    "TSX": _SCRIPT_NAME,
    "Ruby": PLAIN_NAME + r"(?:[?!](?!=))?",
    "PHP": r"\b[^\W\d]\w*",
    "Bash": rf"(?<=[$\{{]){PLAIN_NAME}|(?<!-){PLAIN_NAME}(?:(?:-|::)\w+)*",
}
# What holds at a name's start and at its end, where a word's edge is not enough: `save!` and `$el` are other names.
NAME_EDGES = {
    "Ruby": ("", r"(?![?!](?!=[^>]))"),
    **dict.fromkeys(("JavaScript", "TypeScript", "TSX"), (r"(?<!\$)", r"(?!\$(?!\{))")),
}


def names_in(line: str, file: str) -> list[Span]:
    language = language_of(file)
    name = language.name if language else ""
    keywords = KEYWORDS.get(name, frozenset())
    matches = re.finditer(NAME_PATTERNS.get(name, PLAIN_NAME), line)
    return [match.span() for match in matches if match[0].strip("_") and not _is_keyword(match, keywords)]


def _is_keyword(match: re.Match[str], keywords: frozenset[str]) -> bool:
    is_member = match.string.endswith(".", 0, match.start())  # as in `promise.catch`
    return match[0] in keywords and not is_member
