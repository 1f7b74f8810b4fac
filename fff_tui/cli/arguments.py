"""The command line's grammar."""

import argparse
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from fff_tui import __version__
from fff_tui.config.choices import CASES, LAYOUTS, OUTPUTS, THEMES
from fff_tui.errors import UserError

if TYPE_CHECKING:
    from fff_tui.config.settings import Settings, SettingsLoader
    from fff_tui.query.options import Options

SHELLS = ("bash", "zsh", "fish")
NO_SEARCH = {"-h", "--help", "--shell", "--clear-history", "--doctor"}
SETTING_FLAGS = (
    "server",
    "mode",
    "case",
    "word",
    "page_size",
    "context",
    "excludes",
    "theme",
    "layout",
    "history",
    "base",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See fff-tui --help.")

    def _get_values(self, action: argparse.Action, arg_strings: list[str]) -> object:
        """Keeps `--` as an option's value. Before Python 3.13, argparse puts an empty list in its place."""
        if not (action.option_strings and arg_strings == ["--"]):
            return super()._get_values(action, arg_strings)
        self._check_value(action, value := self._get_value(action, "--"))
        return value


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _height(text: str) -> str:
    if not re.fullmatch(r"[1-9]\d{0,3}%?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number of lines nor a percentage")
    return text


def _modes() -> list[str]:
    from fff_tui.sources.table import MODES

    return MODES


def build_parser(*, names_modes: bool = True) -> argparse.ArgumentParser:
    """The modes are slow to import. A search needs none here, since the settings check `--mode` too."""
    parser = _Parser(
        prog="fff-tui",
        usage="%(prog)s [DIR] [QUERY] [options]\n       %(prog)s --filter QUERY [options]\n"
        "       %(prog)s --definition|--uses PATH:LINE:COLUMN [options]",
        description="Find, search, preview and open the files of a Git repository.",
        epilog="Exit codes: 0 picked, 1 no match, 2 error or incomplete result, 130 cancelled. F1 shows the keys.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "query", nargs="*", metavar="QUERY", help="what to search for first; a folder's path names where"
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")

    add = parser.add_argument_group("where").add_argument
    add("--repo", metavar="DIR", help="search the repository that holds DIR")
    add("--any-dir", action="store_true", help="allow a directory outside Git, your home or /")
    add("--glob", metavar="G", action="append", default=[], help="only files that match G; may be repeated")
    add("--exclude", metavar="G", action="append", dest="excludes", help="no files that match G; may be repeated")
    add("--files-from", metavar="FILE", help="only the files named in FILE, or with - on standard input")
    add("--base", metavar="REV", help="what git:branch compares with (default: the nearest trunk, such as main)")
    add("--no-ignore", action="store_true", help="add ignored files")

    add = parser.add_argument_group("how").add_argument
    add("--mode", choices=_modes() if names_modes else None, help="how to read the query (default: files)")
    add("--case", choices=CASES, help="how to match case (default: smart)")
    add("--word", action="store_true", default=None, help="match whole words")
    add("--verbatim", action="store_true", help="read no filters or operators in the query")
    add("--context", metavar="N", type=int, help="show N lines around each match, up to 20")
    add("--page-size", metavar="N", type=int, help="ask the server for N files at a time (default: 200)")
    add("--server", metavar="SERVER", help="auto, bundled, official, or the path of fff-mcp")

    add = parser.add_argument_group("output").add_argument
    add("--filter", metavar="QUERY", help="print all results, with no screen")
    add("--definition", metavar="PLACE", help="print the definition of the name at PATH:LINE:COLUMN")
    add("--uses", metavar="PLACE", help="print the uses of the name at PATH:LINE:COLUMN")
    add("--limit", metavar="N", type=_positive, help="with one of these three, stop after N results")
    add("--explain", action="store_true", help="with --filter, say why each row has its place on the screen")
    add("--print", action="store_true", help="print the pick instead of opening it")
    add("--print0", action="store_true", help="print, ending each result with NUL")
    add("--json", action="store_true", help="print, as one JSON object a line")
    add("--output", choices=OUTPUTS, default="lines", help="what a content result is")
    add("--select-1", action="store_true", help="skip the screen if there is exactly one match")

    add = parser.add_argument_group("screen").add_argument
    add("--height", metavar="N", type=_height, help="draw N lines, or N%% of them, below the prompt")
    add("--theme", metavar="NAME", choices=THEMES, help="dark, light, terminal, or another from the palette")
    add("--layout", choices=LAYOUTS, help="where the preview goes")

    group = parser.add_argument_group("set-up")
    add = group.add_mutually_exclusive_group().add_argument
    add("--config", metavar="FILE", help="read FILE instead of your configuration")
    add("--no-config", action="store_true", help="read no configuration file")
    add = group.add_argument
    add("--resume", action="store_true", help="go on with this repository's last list, selection and marks")
    add("--no-history", action="store_false", dest="history", default=None, help="record no picks or queries")
    add("--clear-history", action="store_true", help="forget all picks and queries")
    add("--doctor", action="store_true", help="describe the set-up")
    add("--shell", choices=SHELLS, help="print completion and a Ctrl+T binding")
    return parser


def parse_arguments(words: list[str]) -> argparse.Namespace:
    # argparse would take a query such as `->next`, or a path that starts with a dash, for an option.
    if flag := next((word for word in words[:-1] if word in ("--filter", "--definition", "--uses")), None):
        at = words.index(flag)
        if not (words[at + 1].startswith("--") and words[at + 1] in build_parser()._option_string_actions):
            words = [*words[:at], f"{flag}={words[at + 1]}", *words[at + 2 :]]
    after_dashes = words[words.index("--") + 1 :] if "--" in words else []
    parser = build_parser(names_modes=not NO_SEARCH.isdisjoint(word.partition("=")[0] for word in words))
    arguments = parser.parse_intermixed_args(words[: words.index("--")] if "--" in words else words)
    arguments.folder = None
    if arguments.repo is None and _starts_with_folder(arguments.query, any_dir=arguments.any_dir):
        arguments.folder = arguments.query.pop(0)
    arguments.repo = arguments.repo or arguments.folder or "."
    arguments.query = " ".join([*arguments.query, *after_dashes])
    places = [each for each in (arguments.definition, arguments.uses) if each is not None]
    if places and (len(places) > 1 or arguments.filter is not None or arguments.query or arguments.resume):
        parser.error("--definition and --uses each take one place, and no other query")
    if places and (arguments.mode or arguments.context or arguments.output != "lines"):
        parser.error("--definition and --uses print single lines, and take no --mode, --context or --output")
    if places:
        arguments.filter = ""  # all else is as for --filter
    if arguments.filter is not None and arguments.query:
        parser.error("--filter takes the whole query as one argument, so quote it")
    if arguments.resume and (arguments.query or arguments.filter is not None or arguments.select_1):
        parser.error("--resume brings its own query, and needs the screen")
    if arguments.explain and (places or arguments.filter is None):
        parser.error("--explain goes with --filter")
    if arguments.limit and arguments.filter is None:
        parser.error("--limit goes with --filter, --definition or --uses")
    return arguments


def _starts_with_folder(words: list[str], *, any_dir: bool) -> bool:
    """Whether the first word says where to search. A bare name is a query, unless no other repository is near."""
    if not words or not os.path.isdir(os.path.expanduser(first := words[0])):
        return False
    if os.path.isabs(first) or re.split(r"[/\\]", first)[0] in (".", "..", "~"):
        return True
    if len(words) == 1 and os.path.dirname(first):
        return True
    can_search_here = any_dir or any(os.path.lexists(folder / ".git") for folder in (Path.cwd(), *Path.cwd().parents))
    return not can_search_here and os.path.lexists(os.path.join(first, ".git"))


def loader_of(arguments: argparse.Namespace) -> "SettingsLoader":
    from fff_tui.config.settings import SettingsLoader  # slow to import, and Git is started before it

    flags = {name: value for name in SETTING_FLAGS if (value := getattr(arguments, name)) is not None}
    named = Path(arguments.config).expanduser() if arguments.config else None
    return SettingsLoader(flags, named, use_files=not arguments.no_config)


def options_of(arguments: argparse.Namespace, settings: "Settings") -> "Options":
    from fff_tui.query.options import Case, Options, Output

    return Options(
        mode=settings.mode,
        case=Case(settings.case),
        word=settings.word,
        verbatim=arguments.verbatim,
        globs=tuple(arguments.glob),
        excludes=settings.excludes,
        base=settings.base,
        no_ignore=arguments.no_ignore,
        context=settings.context,
        output=Output(arguments.output),
        page_size=settings.page_size,
    )
