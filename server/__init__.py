"""The web server, its store and the `pegboard` command."""
