"""Past these limits, a file is not parsed."""

from fff_tui.repo.disk import MIB

MAX_BYTES = 2 * MIB
MAX_SECONDS = 5.0
HASTY_SECONDS = 0.5  # a search leaves a slower file until it has shown what the others hold
MAX_DEFINITIONS = 30_000  # more would take the screen several frames to receive
MAX_WORKER_BYTES = 160 * MIB
