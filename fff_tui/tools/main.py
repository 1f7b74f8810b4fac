"""The `fff-tui-server` command."""

import argparse
import os
import sys
import traceback
from typing import NoReturn

from fff_tui import __version__
from fff_tui.errors import ERROR, UserError
from fff_tui.server import ENGINE_VERSION, SERVER_NAME


def main() -> NoReturn:
    parser = argparse.ArgumentParser(prog=SERVER_NAME, description="fff-tui's searches as an MCP server, on stdio.")
    parser.add_argument("root", nargs="?", default=".", help="the folder to search (default: this one)")
    parser.add_argument("--any-dir", action="store_true", help="allow the home directory and /")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__} (FFF {ENGINE_VERSION})")
    arguments = parser.parse_args()

    from fff_tui.repo import runner

    code = 0
    try:
        from fff_tui.tools.serving import serve  # the SDK is slow to import, and `--version` must be quick

        serve(SERVER_NAME, arguments.root, any_dir=arguments.any_dir)
    except KeyboardInterrupt:
        pass
    except UserError as error:
        print(f"{SERVER_NAME}: {error}", file=sys.stderr)
        code = ERROR
    except Exception:
        traceback.print_exc()
        code = ERROR
    runner.end_all()
    # A normal exit would wait for the threads that read the input or files.
    os._exit(code)
