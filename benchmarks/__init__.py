"""Measurements against the usual tools. docs/performance.md says how to run them."""
