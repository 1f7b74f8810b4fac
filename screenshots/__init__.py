"""Makes the screenshots from the running app."""
