"""The process itself: its start, streams, tasks, clock and child programs."""
