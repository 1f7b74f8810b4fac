from fff_tui.repo.git import Commit as Commit  # ALIAS
from fff_tui.repo.git import FileChange as FileChange  # ALIAS
from fff_tui.repo.git import seconds as seconds  # ALIAS
