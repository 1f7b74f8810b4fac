"""Keys, in every spelling that terminals have for them."""

import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from textual._xterm_parser import XTermParser
from textual.events import Key, Paste

from fff_tui.config.actions import Action
from fff_tui.config.keymap import Keymap
from fff_tui.ui.key_decoding import KeyDecoder, TerminalReport

CHORDS = {
    "alt+up": ["\x1b[1;3A", "\x1b\x1b[A", "\x1b\x1bOA", "\x1b[1;3:1A"],
    "alt+down": ["\x1b[1;3B", "\x1b\x1b[B", "\x1b\x1bOB", "\x1b[1;131B"],
    "ctrl+home": ["\x1b[1;5H", "\x1b[1;5~", "\x1b[7^", "\x1bO5H"],
    "ctrl+end": ["\x1b[1;5F", "\x1b[4;5~", "\x1b[8^"],
    **{f"alt+{key}": [f"\x1b{key}", f"\x1b[{ord(key)};3u", f"\x1b[27;3;{ord(key)}~"] for key in "rsaoulg"},
    "ctrl+right_square_bracket": ["\x1d", "\x1b[93;5u", "\x1b[27;5;93~"],
    "alt+comma": ["\x1b,", "\x1b[44;3u", "\x1b[27;3;44~"],
    "alt+full_stop": ["\x1b.", "\x1b[46;3u", "\x1b[27;3;46~"],
    "ctrl+w": ["\x17", "\x1b[1094;5u", "\x1b[962::119;5u", "\x1b[119;69u", "\x1b[119;5:2u"],
    "alt+c": ["\x1bc", "\x1bс"],
    "alt+shift+c": ["\x1bC", "\x1b[99:67;4u"],
    "alt+ctrl+a": ["\x1b\x01"],
    "backspace": ["\x7f", "\x08", "\x1b[127;2u"],
    "alt+backspace": ["\x1b\x7f"],
    "enter": ["\r", "\x1bOM", "\x1b[57414u"],
    "ctrl+enter": ["\x1b[13;5u"],
    "ctrl+j": ["\n"],
    "ctrl+underscore": ["\x1f"],
    "ctrl+slash": ["\x1b[47;5u"],
    "escape": ["\x1b[27u", "\x1b[91;5u"],
    "shift+tab": ["\x1b[Z", "\x1b[9;2u"],
    "shift+up": ["\x1b[1;2A", "\x1b[a"],
    "shift+delete": ["\x1b[3;2~", "\x1b[3$"],
    "f1": ["\x1bOP", "\x1b[P", "\x1b[11~", "\x1b[[A"],
    "f12": ["\x1b[24~"],
}
SPELLINGS = [(name, spelling) for name, spellings in CHORDS.items() for spelling in spellings]


def decode(*pieces):
    decoder = KeyDecoder(0.03)
    decoded = [item for piece in pieces for item in decoder.feed(piece)] + decoder.flush()
    assert decoder.timeout is None
    return decoded


def described(decoded):
    return [
        (item.key, item.character) if isinstance(item, Key) else item.text if isinstance(item, Paste) else item
        for item in decoded
    ]


@pytest.mark.parametrize("name", CHORDS)
def test_each_spelling_gives_its_key_without_delay(name):
    for spelling in CHORDS[name]:
        assert described(KeyDecoder(0.03).feed(spelling)) == [(name, None)], spelling


@pytest.mark.parametrize(
    ("sent", "action"),
    [
        ("127;5u", Action.DELETE_WORD),
        ("55:47;6u", Action.TOGGLE_PREVIEW),  # German
        ("58:47:46;6u", Action.TOGGLE_PREVIEW),  # French
        ("59:46:44;4u", Action.FORWARD),
        ("59:46:44;68u", Action.FORWARD),  # with Caps Lock
        ("46:44:47;4u", Action.BACK),  # Russian
        ("1102::46;3u", Action.FORWARD),
        ("47;6u", Action.TOGGLE_PREVIEW),  # tmux and xterm name only what Shift made
        ("27;6;47~", Action.TOGGLE_PREVIEW),
        ("45:95;6u", Action.TOGGLE_PREVIEW),
        ("45;5u", Action.TOGGLE_PREVIEW),
        ("53;5u", Action.FOLLOW),
        ("13;2u", Action.ACCEPT),
        ("44:60;4u", None),  # Alt+< is not Alt+,
    ],
)
def test_a_chord_runs_its_action_on_any_layout(sent, action):
    (key,) = decode(f"\x1b[{sent}")
    assert Keymap({}, {}).action_for(key.key) is action


def test_a_chord_that_is_bound_is_not_taken_for_the_plain_key():
    assert Keymap({"copy": ("shift+enter",)}, {}).action_for("shift+enter") is Action.COPY


@pytest.mark.parametrize(("end", "home"), [("\x1b[F", "\x1b[H"), ("\x1b[1;5F", "\x1b[1;5H")])
def test_end_and_home_in_dialogs(launch, project, end, home):
    app = launch(project, size=(80, 20))
    app.see("1 of 5")
    for opening, first, last in [("\x1bOP", "Explore", "Line added"), ("\x18", "Read the file", "Mode: smart")]:
        app.send(opening + end)
        app.see(last)
        app.lose(first)
        app.send(home)
        app.see(first)
        app.press("ctrl+c")
    app.send("\x18ode: t\x1b[Hm\x1b[Fext")
    app.see("❯ mode: text")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SPELLINGS)), st.integers(1, 9))
def test_a_burst_gives_the_same_keys_wherever_it_is_cut(burst, size):
    text = "".join(spelling for _, spelling in burst)
    pieces = [text[at : at + size] for at in range(0, len(text), size)]
    assert [key.key for key in decode(*pieces)] == [name for name, _ in burst]


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("aZ é[日", "aZ é[日"),
        ("\x1b[97;2u\x1b[49:33;2u\x1b[32;2u\x1b[57400u\x1b[1094u", "A! 1ц"),
        ("\x1b[97;3;229u", "å"),
        ("\x1b[97;1:3u\x1b[57441;2u\x1b[9999999u\x1b[55296u\x1b[?62;4c\x1b[48;0;0;0;0t\x1b[?2048;1$y", ""),
        ("\x1b]11;rgb:0/0/0\x07\x1bP>|xterm\x1b\\\x1b[M !!\x1b[1;5", ""),
    ],
)
def test_only_text_is_typed(sent, typed):
    assert [key.character for key in decode(sent)] == list(typed)


def test_esc_is_known_by_what_follows():
    assert [key.key for key in decode("\x1b\x1b")] == ["escape", "escape"]
    assert [key.key for key in decode("\x1b\x1bx")] == ["escape", "alt+x"]
    assert [key.key for key in decode("\x1bO")] == ["alt+shift+o"]
    assert described(decode("\x1b\x1b[<35;1;1M")) == [("escape", None), TerminalReport("\x1b[<35;1;1M")]


def test_a_paste_holds_no_keys():
    assert described(decode(*"\x1b\x1b[200~a\r\x1bc\x1b[A\x1b[201~b")) == [
        ("escape", None),
        "a\r\x1bc\x1b[A",
        ("b", "b"),
    ]


NUMBERS = st.sampled_from(["", "0", "1", "3", "27", "200", "201", "304", "55296", "57399", "1114112", "9" * 5000, "²"])
SEQUENCES = st.builds(
    lambda start, fields, end: start + ";".join(map(":".join, fields)) + end,
    st.sampled_from(["\x1b", "\x1b[", "\x1b[<", "\x1b[?", "\x1bO", "\x1b\x1b["]),
    st.lists(st.lists(NUMBERS, max_size=3), max_size=5),
    st.sampled_from([*"u~AMmRtZ$^@", "$y", ""]),
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(SEQUENCES | st.text(max_size=3), max_size=8))
def test_no_input_breaks_the_decoder(pieces):
    reports = XTermParser()
    for item in decode(*pieces):
        if isinstance(item, TerminalReport):
            assert not any(isinstance(message, Key) for message in reports.feed(item.sequence))
        elif isinstance(item, Key):
            assert item.key.encode()
            assert item.character is None or len(item.character) == 1


@pytest.mark.parametrize("flags", [[], ["--height", "12"]])
def test_the_kitty_protocol_on_the_screen(launch, project, flags):
    app = launch(project, *flags)
    app.see("1 of 5")
    assert b"\x1b[>5u" in app.output
    for sent, query in [
        ("abc\x1b[127;2ud", "abd"),
        ("\x1b[1094;5ux", "x"),
        ("\x1b[229::119;;229u\x1b[97;1:3uy", "xåy"),
        ("\x15\x1b[0;;29992:25143:25163:20876:38598u", "用户手册集"),
    ]:
        app.send(sent)
        app.see(f"❯ {query} ")
    app.send("\x1b[1089;5u")
    assert app.exit_code() == 130
    assert b"Traceback" not in app.output
    assert app.is_restored


def test_alt_c_with_the_kitty_protocol_turned_off(launch, repo):
    root = repo({"a": "word\nWORD\n"})
    app = launch(root, "--mode", "text", "word", env={"TEXTUAL_DISABLE_KITTY_KEY": "1"})
    app.see("1 of 2")
    app.press("alt+c")
    app.see("1 of 1", "❯ word ")


@pytest.mark.parametrize(("button", "picked"), [(0, "b.txt"), (65, "d.txt")], ids=["click", "wheel"])
def test_enter_does_not_overtake_the_mouse(launch, repo, recorder, button, picked):
    editor, arguments = recorder()
    app = launch(repo({f"{letter}.txt": "" for letter in "abcde"}), "txt", env={"EDITOR": f"{editor} {{path}}"})
    app.see("1 of 5")
    y = next(y for y, line in enumerate(app.lines, 1) if "b.txt" in line)
    app.send(f"\x1b[<{button};6;{y}M" + (f"\x1b[<0;6;{y}m" if button == 0 else "") + "\r")
    app.until(arguments)
    assert arguments()[0].endswith(picked)


LOG_KEYS = """
from textual import events
from textual.app import App
from fff_tui.ui.textual_internals.posix_drivers import build_driver

class Logger(App, inherit_bindings=False):
    def _build_driver(self, headless, inline, mouse, size):
        self._driver = build_driver(self, inline=inline, mouse=mouse, size=size)
        return self._driver

    def on_ready(self):
        open("keys", "w").close()

    async def on_event(self, event):
        if not isinstance(event, events.Key):
            return await super().on_event(event)
        with open("keys", "a") as log:
            print(event.key, event.character, file=log)

Logger().run()
"""


def test_every_spelling_arrives_through_a_terminal_alone_and_in_a_burst(launch, tmp_path):
    app, log = launch(tmp_path, command=[sys.executable, "-c", LOG_KEYS]), tmp_path / "keys"
    app.until(log.exists)
    expected = []
    for burst in [*([pair] for pair in SPELLINGS), SPELLINGS]:
        app.send("".join(spelling for _, spelling in burst))
        expected += [f"{name} None" for name, _ in burst]
        app.until(lambda expected=expected: log.read_text().splitlines() == expected, repr(burst))


def test_a_crash_while_reading_keys_exits_2_with_its_cause(launch, project):
    script = "from fff_tui.ui.key_decoding import KeyDecoder; KeyDecoder.feed = lambda *_: 1 / 0\n"
    app = launch(project, command=[sys.executable, "-c", script + "from fff_tui.__main__ import main; main()"])
    app.see("1 of 5")
    app.send("x")
    assert app.exit_code() == 2
    assert "ZeroDivisionError" in app.text
    assert app.is_restored
