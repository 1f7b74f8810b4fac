"""The files of which a Git filter cannot say whether they belong in its list."""

from collections.abc import Container, Sequence

from fff_tui.query.filters import BRANCH, HUNKS, MODIFIED, STAGED, Filter, path_test
from fff_tui.repo.git import ONLY_UNCOMPARED
from fff_tui.repo.snapshot import NOT_CHECKED_OUT, Snapshot


def undecided(filters: Sequence[Filter], snapshot: Snapshot, in_review: Container[str] = ()) -> dict[str, str]:
    """Those that pass the other filters, each with the reason. `in_review` has the files known to differ anyway."""
    named = {each.pattern for each in filters if each.kind in ("git", "branch")}
    reasons: dict[str, str] = {}
    states = snapshot.states
    if named & {MODIFIED, BRANCH, HUNKS}:
        reasons |= {path: why for path, why in snapshot.uncompared.items() if states.get(path) == ONLY_UNCOMPARED}
    if named & {MODIFIED, STAGED, BRANCH, HUNKS}:
        reasons |= dict.fromkeys(snapshot.staged_elsewhere, NOT_CHECKED_OUT)
    if not reasons:
        return {}
    passes = path_test((each for each in filters if each.kind not in ("git", "branch")), {})
    return {path: why for path, why in reasons.items() if passes(path) and (MODIFIED in named or path not in in_review)}
