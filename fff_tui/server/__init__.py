"""The bundled server, a private child of the app. It imports only the standard library, so that it starts quickly."""

import os
import sys

ENGINE_VERSION = "0.11.0"
SERVER_NAME = "fff-tui-server"
LIBRARY = os.path.join(
    os.path.dirname(__file__),
    "native",
    {"darwin": "libfff_c.dylib", "win32": "fff_c.dll"}.get(sys.platform, "libfff_c.so"),
)
# Where a build that has no library says why, and what to do about it.
BUILD_NOTE = os.path.join(os.path.dirname(LIBRARY), "missing.txt")
