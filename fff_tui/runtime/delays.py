"""The delays that set the pace of searches, paints and polls, in seconds. Timeouts stand beside what they guard."""

# Sharing the interpreter with the keyboard
SLICE = 0.004  # of work before keys and paints get their turn; a key's echo waits for two
THREAD_SLICE = 0.008  # of work in a thread, before its results are taken
BETWEEN_KEYS = 0.15  # after a key, another is likely this soon
QUICK_SEARCH = 0.04  # a search that takes longer, and has filled the screen, stands still between keys
PAUSE = 0.3  # work that the user did not ask for starts after this long without a key

# Painting
FRAME = 0.015  # first rows are painted before more are looked for, and commits wait for others to fill their block
ROWS_FIRST = 0.003  # new rows are painted before their files are parsed
FIRST_ROWS = 0.06  # of a run take this long, once the index is read
FIRST_LINES = 0.6  # the same for those that `git grep` finds in a large tree
START_SCREEN = 0.1  # in a small repository Git's whole answer comes this soon, and one paint will do
REORDER = 0.15  # between two orders of a list that is settling
GLANCE = 0.25  # anything shorter has not been seen: rows that have just come, or a wait that needs no sign
KEY_REPEAT = 0.03  # while a key is held down, a row or a file is gone before its colours could be seen
NOTICE = 2.5  # a message stays this long
ERROR_NOTICE = 8

# Keys that are typed ahead of the rows
MOVE_PATIENCE = 0.6  # a move waits this long for the final order
PATIENCE = 1  # after this long, typing takes over from an action that is still waiting
BURST_PATIENCE = 5  # the same for keys that came with Enter, which were meant for the editor

# Following the disk
RENEWAL = 3.5  # Git is asked again this often while the user is active, so that a search seldom waits for it
MAX_AGE = 4.5  # of a view of the disk on which a list may be called complete
POLL = 0.4
REST_AFTER = 20  # without a key
RESTING_POLL = 2
IDLE_TICK = 5  # the status line's clock moves on, and garbage is collected
