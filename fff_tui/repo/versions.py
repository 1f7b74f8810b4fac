from fff_tui.repo.revisions import commit_details, file_version  # ALIAS
from fff_tui.repo.revisions import owner_at as owner_at  # ALIAS

details = commit_details  # ALIAS
version = file_version  # ALIAS
