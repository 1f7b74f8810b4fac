"""Settings, and files as people really save them."""

import pytest
from textual.theme import BUILTIN_THEMES

from fff_tui.cli.arguments import build_parser
from fff_tui.config.choices import CASES, OUTPUTS, THEMES
from fff_tui.config.keymap import parse_key
from fff_tui.config.settings import SettingsLoader, UserAction
from fff_tui.engine.status import SERVERS
from fff_tui.errors import UserError
from fff_tui.query.options import Case, Output
from fff_tui.ui.app import OWN_THEMES
from tests.conftest import run
from tests.support.repos import write

SAMPLE = 'mode = "text"\nexcludes = ["vendör/"]\n\n[keys]\nmark = "Ctrl-Space"\n'


def test_precedence(configure, project, monkeypatch):
    configure("context = 1\npage_size = 11\nmode = 'any'\nword = true\n")
    write(project, {".fff-tui.toml": "context = 2\npage_size = 22\nmode = 'regex'\n"})
    monkeypatch.setenv("FFF_TUI_CONTEXT", "3")
    monkeypatch.setenv("FFF_TUI_PAGE_SIZE", "33")
    monkeypatch.setenv("FFF_TUI_EXCLUDES", "*.{a,b}, dist/")
    settings = SettingsLoader({"context": 4}).load(project)
    assert (settings.context, settings.page_size, settings.mode, settings.word) == (4, 33, "regex", True)
    assert (settings.excludes, settings.theme) == (("*.{a,b}", "dist/"), "dark")
    assert SettingsLoader(use_files=False).load(project).mode == "files"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_byte_order_marks_and_line_endings(configure, encoding, ending):
    configure(SAMPLE.replace("\n", ending).encode(encoding))
    settings = SettingsLoader().load(None)
    assert (settings.mode, settings.excludes, settings.keys) == ("text", ("vendör/",), {"mark": ("ctrl+space",)})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("pagesize = 5", "pagesize: Unknown key. The nearest valid name is page_size."),
        ("mode = 'regx'", "The nearest valid name is regex."),
        ("mode = 'TEXT'", "The nearest valid name is text."),
        ("server = 'bundeld'", "The nearest valid name is bundled."),
        ("context = true", "context: True is not a whole number from 0 to 20."),
        ("wrap = 'yes'", "wrap: 'yes' is neither true nor false."),
        ("editor = 'vim \"'", "editor: 'vim \"' cannot be split into words"),
        ("[keys]\nqiut = 'f5'", "keys.qiut: Unknown key. The nearest valid name is quit."),
        ("[keys]\nquit = 'crtl+q'", "keys.quit: 'crtl+q' is not a key. The nearest valid name is ctrl+q."),
        ("[keys]\nquit = 'q'", "types into the query"),
        ("[keys]\nquit = 'f5'\nhelp = 'f5'", "keys.help: f5 is already bound by keys.quit."),
        ("[actions.blame]\nkey = 'f5'", "actions.blame.command: An action needs a command."),
        ("mode = text", "line 1"),
        (SAMPLE.encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_fix(configure, content, message):
    file = configure(content)
    with pytest.raises(UserError) as caught:
        SettingsLoader().load(None)
    assert str(caught.value).startswith(f"{file}: ")
    assert message in str(caught.value)


def test_a_mistyped_variable_or_a_missing_named_file_stops(monkeypatch, tmp_path):
    with pytest.raises(UserError, match=r"nowhere\.toml"):
        SettingsLoader(named_file=tmp_path / "nowhere.toml").load(None)
    monkeypatch.setenv("FFF_TUI_THEMES", "light")
    with pytest.raises(UserError, match="nearest valid name is FFF_TUI_THEME"):
        SettingsLoader().load(None)


@pytest.mark.parametrize("line", ["editor = 'evil'", "server = './evil'", "[actions.x]\ncommand = 'evil'", "[keys]"])
def test_a_repository_cannot_make_anything_run(project, line):
    write(project, {".fff-tui.toml": line})
    with pytest.raises(UserError, match="A repository may set only"):
        SettingsLoader().load(project)


def test_filter_does_not_read_the_repositorys_file(project):
    write(project, {".fff-tui.toml": "excludes = ['web/']\nnonsense = 1"})
    assert run(project, "--filter", "app.js")[:2] == (0, "web/app.js\n")


def test_paths_expand_and_actions_are_split_without_a_shell(configure, home, monkeypatch):
    monkeypatch.delenv("FFF_TUI_SERVER")
    file = configure("server = '~/bin/fff-mcp'\n[actions.log]\nkey = 'F5'\ncommand = 'git log \"a b\" {path}'")
    settings = SettingsLoader().load(None)
    assert settings.server == str(home / "bin/fff-mcp")
    assert settings.actions == {"log": UserAction("f5", ("git", "log", "a b", "{path}"), True, True)}
    configure("server = './fff-mcp'")
    assert SettingsLoader().load(None).server == str(file.parent / "fff-mcp")


def test_rebinding_takes_the_key_from_its_old_action(configure):
    configure("[keys]\nhelp = ['ctrl+t', 'f9']\nquickfix = []")
    keymap = SettingsLoader().load(None).keymap
    assert [keymap.action_for(key) for key in ("ctrl+t", "f9", "f1", "ctrl+q")] == ["help", "help", None, None]
    assert keymap.labels("toggle_mode") == []


def test_the_command_line_offers_every_choice():
    assert ", ".join(SERVERS) in " ".join(build_parser().format_help().split())
    assert (*CASES, *OUTPUTS) == (*Case, *Output)


def test_every_theme_exists():
    assert set(THEMES) <= {*BUILTIN_THEMES, *(theme.name for theme in OWN_THEMES)}


def test_keys_that_a_terminal_cannot_tell_apart_are_one():
    assert [parse_key(f"ctrl+{letter}") for letter in "him"] == ["backspace", "tab", "enter"]
