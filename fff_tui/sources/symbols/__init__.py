"""Definitions and outlines."""
