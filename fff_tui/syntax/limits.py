"""Past these limits, a file is not parsed."""

from fff_tui.repo.disk import MIB

MAX_BYTES = 2 * MIB
MAX_SECONDS = 5.0
MAX_DEFINITIONS = 30_000  # more would take the screen several frames to receive
MAX_WORKER_BYTES = 160 * MIB
