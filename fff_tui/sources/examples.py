"""What an empty tab suggests typing."""

from fff_tui.query.options import Mode

FILTERED = ("*.py !tests/ …", "filters go first")
EXAMPLES: dict[Mode, list[tuple[str, str]]] = {
    Mode.SYMBOLS: [
        ("get_user", "whole, or a part; typos are fine"),
        ("Cart.total", "a member"),
        ("models.py@", "a file's outline"),
    ],
    Mode.TEXT: [("def main(", "spaces and signs count"), FILTERED, ("git:modified …", "only in changed files")],
    Mode.REGEX: [(r"def \w+_view\(", "ripgrep's syntax"), FILTERED],
    Mode.ANY: [('TODO FIXME "not done"', "any one of them"), FILTERED],
    Mode.FUZZY: [("retrun reponse", "all the words, typos included"), FILTERED],
}
