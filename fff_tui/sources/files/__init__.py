"""Files by their paths, and the places that a query names."""
