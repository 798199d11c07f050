"""The data directory: the SQLite database, recordings, job directories and policy bundles.

All SQL is in this package. Table, column and setting names are stored formats, so they are written
as literals, and never derived from Python names.
"""
