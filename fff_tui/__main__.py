"""The entry point of `fff-tui` and of `python -m fff_tui`."""

from typing import NoReturn

from fff_tui.runtime.startup import begin_startup


def main() -> NoReturn:
    begin_startup()
    from fff_tui.cli.main import run

    run()


if __name__ == "__main__":
    main()
