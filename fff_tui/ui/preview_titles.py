"""Words the preview's title and subtitle."""

from typing import TYPE_CHECKING

from rich.cells import cell_len

from fff_tui.preview.loading import Preview
from fff_tui.repo.disk import human_size
from fff_tui.text import counted
from fff_tui.ui import wording
from fff_tui.ui.drawing import ELLIPSIS, shortened

if TYPE_CHECKING:
    from fff_tui.preview.previewer import Previewer

TITLE_MARGIN = 6
STEP = " › "


def title(preview: Preview, path: str, scopes: list[str], width: int) -> str:
    """Where room is short, folders go first, and then the outer scopes."""
    leads = [preview.commit.short_hash] if preview.commit else []
    leads += ["diff"] if preview.diff and preview.subject.path else []
    if not path:
        return " · ".join(["commit", *leads])
    lead = "".join(f"{each} · " for each in leads)
    room, name = width - TITLE_MARGIN - len(lead), path.rpartition("/")[2]
    trail = "".join(STEP + scope for scope in scopes)
    while len(scopes) > 1 and cell_len(name + trail) > room:
        scopes = scopes[1:]
        trail = "".join(STEP + scope for scope in (ELLIPSIS, *scopes))
    fitted = shortened(path, room - cell_len(trail))
    if trail and (cell_len(fitted + trail) > room or not fitted.endswith(name)):
        fitted = name
    return lead + fitted + trail


def subtitle(preview: Preview) -> str:
    subject = preview.subject
    details = [human_size(preview.size)] if preview.size is not None else []
    details += ["{}×{}".format(*preview.picture.dimensions)] if preview.picture else []
    if (diff := preview.diff) and diff.sections:
        details += [] if subject.path else [counted(len(diff.sections), "file")]
        added, removed = sum(each.added for each in diff.sections), sum(each.removed for each in diff.sections)
        details += [f"+{added:,} −{removed:,}"] if added or removed else []
        details += ["and more"] if diff.is_cut else []
        file = diff.sections[-1].file
        if subject.path and (file.is_deleted or file.old_path):
            return " · ".join([*details, "deleted" if file.is_deleted else "renamed"])
    if preview.commit:
        details += ["as it was before its deletion"] if preview.text_revision != preview.commit.hash else []
    elif subject.state:
        details.append(wording.git_state(subject.state)[1])
    return " · ".join(details)


def blame_subtitle(previewer: "Previewer", line: int) -> str:
    """Empty if there is nothing to say of the line."""
    if previewer.blame is None:
        return previewer.blame_problem or "asking Git who wrote it…"
    if not 0 < line <= len(previewer.blame):
        return ""
    if not (origin := previewer.blame[line - 1]):
        return "not committed yet"
    if origin.may_be_older:
        return f"{origin.commit.short_hash} or older: this shallow clone ends there"
    return f"{origin.commit.short_hash} {origin.commit.subject}"
