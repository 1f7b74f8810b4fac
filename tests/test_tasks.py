"""Long jobs share the loop with the keyboard."""

import asyncio
import time

from fff_tui.runtime import tasks


def test_a_key_that_came_during_a_slice_goes_before_the_next_even_after_a_paint():
    order = []

    async def key():
        time.sleep(2 * tasks.pause_seconds.get())  # a paint, which outlasts the pause
        for _ in range(3):  # to Textual's queue, to the keyboard's, and to the picker
            await asyncio.sleep(0)
        order.append("key")

    async def job():
        pressed = asyncio.create_task(key())
        await tasks.pause()
        order.append("slice")
        await pressed

    asyncio.run(job())
    assert order == ["key", "slice"]
