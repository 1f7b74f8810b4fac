"""A project's one set of parsers: `project.part(parsers_of)`."""

from fff_tui.sources.project import Project
from fff_tui.syntax.parsers import Parsers


def parsers_of(project: Project) -> Parsers:
    parsers = Parsers(project.tasks)
    project.closing.push_async_callback(parsers.close)
    return parsers
