from fff_tui.engine.fff_query import MAX_QUERY_BYTES as MAX_QUERY_BYTES  # ALIAS
from fff_tui.engine.fff_query import engine_query as engine_query  # ALIAS
