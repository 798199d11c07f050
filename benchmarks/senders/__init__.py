"""The two sides of the `stream` benchmark.

Each takes the path of a pickled list of frames and a loopback port, and prints its URL when ready.
"""
