"""The time, and how long ago the user last did something."""

import asyncio
import time
from contextlib import suppress

from fff_tui.runtime import delays


class Clock:
    """Whatever decides by age asks this, so that a test can let time pass or stand still."""

    def __init__(self) -> None:
        self.last_activity = self.now()
        self._busy_until = 0.0

    def now(self) -> float:
        return time.monotonic()

    def end_rest(self) -> None:
        """Notes activity that is no key, and to which no work need give way."""
        self.last_activity = self.now()

    def note_activity(self) -> None:
        self.end_rest()
        self._busy_until = time.monotonic() + delays.BETWEEN_KEYS

    @property
    def is_between_keys(self) -> bool:
        return time.monotonic() < self._busy_until

    async def give_way(self) -> None:
        """Waits while keys follow each other. For work that adds nothing to what is on screen."""
        while self.is_between_keys:
            await asyncio.sleep(self._busy_until - time.monotonic())

    @property
    def is_resting(self) -> bool:
        return self.now() - self.last_activity > delays.REST_AFTER

    @property
    def poll_seconds(self) -> float:
        return delays.RESTING_POLL if self.is_resting else delays.POLL


async def wait_at_most(event: asyncio.Event, seconds: float | None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
