"""The bundled server, which pages reliably and pushes changes."""

from collections.abc import AsyncIterator, Container
from typing import NoReturn

from fff_tui.engine.adapter import Adapter, ChangeReport
from fff_tui.runtime.libc import watch_fault


class BundledAdapter(Adapter):
    @property
    def has_index(self) -> bool:
        return self._session.status.watching

    async def matching_files(self, query: str, size: int, known: Container[str]) -> AsyncIterator[list[str]]:
        cursor = None
        while True:
            page = await self._grep(query, size, cursor, known, "files_with_matches")
            yield page.paths
            if not (cursor := page.cursor):
                return

    async def watch(self, report: ChangeReport) -> NoReturn:
        while True:
            match await self._session.notifications.get():
                case "fff.scan", {"phase": "ready", "files": int(files)}:
                    self._session.report(scanned=files, watching=True, watch_fault=watch_fault())
                    report([])  # it never learns what changed before its watcher started
                case "fff.scan", {"files": int(files)}:
                    self._session.report(scanned=files, watching=False)
                case "fff.watch", {"paths": list(paths)}:
                    report([str(path) for path in paths])
