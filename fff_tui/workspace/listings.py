from fff_tui.repo.lister import Lister  # ALIAS
from fff_tui.workspace.workspace import ServerLister  # ALIAS
from fff_tui.workspace.workspace import changed_since as changed_since  # ALIAS

PlainListing = ServerLister  # ALIAS


def GitListing(lister: Lister) -> Lister:  # ALIAS
    return lister  # ALIAS
