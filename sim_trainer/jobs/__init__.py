"""Training and evaluation jobs.

A job is a directory that holds all its inputs and outputs, so that any process or computer can run
or resume it. `schema` defines its files.
"""
