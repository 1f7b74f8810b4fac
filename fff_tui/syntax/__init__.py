"""The definitions, scopes and imports of one file."""
