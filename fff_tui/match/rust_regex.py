from fff_tui.match.regex import RegexTest  # ALIAS
from fff_tui.match.regex import compile_test as compile_test  # ALIAS
from fff_tui.match.regex import escape as escape  # ALIAS

Test = RegexTest  # ALIAS
