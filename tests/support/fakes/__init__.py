"""Fake devices for tests and benchmarks, on loopback sockets, pseudo-terminals and files.

`path/` and `isaac/` hold stubs of vendors' packages, under the vendors' module names. They are not
subpackages: a test puts the directory on a process's PYTHONPATH.
"""
