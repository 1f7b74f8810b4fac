"""Settings, key bindings and the files they come from."""
