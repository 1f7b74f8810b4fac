"""The screen's state, free of Textual."""
