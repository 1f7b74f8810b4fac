"""Matching lines."""
