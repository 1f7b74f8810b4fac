from fff_tui.model.picker import Picker  # ALIAS
from fff_tui.ui.status_line import connection_text  # ALIAS


def connection(picker: Picker) -> str:  # ALIAS
    return connection_text(picker.health.status)  # ALIAS
