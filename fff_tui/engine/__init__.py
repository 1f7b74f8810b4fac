"""Proposes files that may match. Only this package knows which server runs, and the ways round its faults."""
