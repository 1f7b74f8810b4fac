"""Editors, the clipboard and the user's own actions."""
