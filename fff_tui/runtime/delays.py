"""Every delay that sets the app's pace, in seconds. A timeout for a fault stands beside the call that it guards."""

# Sharing the interpreter with the keyboard
SLICE = 0.008  # of work before keys and paints get their turn
BETWEEN_KEYS = 0.15  # after a key, another is likely this soon
QUICK_SEARCH = 0.04  # a search that takes longer, and has filled the screen, stands still between keys
PAUSE = 0.3  # work that the user did not ask for starts after this long without a key

# Painting
FRAME = 0.015  # first rows are painted before more are looked for, and commits wait for others to fill their block
START_SCREEN = 0.1  # in a small repository Git's whole answer comes this soon, and one paint will do
REORDER = 0.15  # between two orders of a list that is settling
GLANCE = 0.25  # anything shorter has not been seen: rows that have just come, or a wait that needs no sign

# Following the disk
POLL = 0.4
REST_AFTER = 20  # without a key
RESTING_POLL = 2.0
