"""Pure functions: line matchers, path scoring and typos."""
