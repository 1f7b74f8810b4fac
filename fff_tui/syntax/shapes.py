from fff_tui.syntax.prefilter import SHAPES as SHAPES  # ALIAS
from fff_tui.syntax.prefilter import may_define as may_define  # ALIAS
from fff_tui.syntax.prefilter import shape_test as shape_test  # ALIAS
