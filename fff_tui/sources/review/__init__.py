"""The branch's changes, laid over the rows of any source."""
