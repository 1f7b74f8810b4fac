"""What Git and the disk say about a worktree."""
