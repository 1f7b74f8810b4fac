from fff_tui.match.regex.pattern import Alternation, Concatenation, expanded_size  # ALIAS
from fff_tui.match.regex.pattern import Assertion as Assertion  # ALIAS
from fff_tui.match.regex.pattern import Character as Character  # ALIAS
from fff_tui.match.regex.pattern import Node as Node  # ALIAS
from fff_tui.match.regex.pattern import Pattern as Pattern  # ALIAS
from fff_tui.match.regex.pattern import Repeat as Repeat  # ALIAS
from fff_tui.match.regex.pattern import loosened as loosened  # ALIAS

Chain = Concatenation  # ALIAS
Choice = Alternation  # ALIAS
written_out = expanded_size  # ALIAS
