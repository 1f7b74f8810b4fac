"""One module for each kind of row, behind one protocol."""
