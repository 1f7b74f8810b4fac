"""The command line: arguments, scripted searches and starting the screen."""
