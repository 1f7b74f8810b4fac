"""What the sources that read files share: which to read, reading them, and their order."""
