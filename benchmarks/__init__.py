"""Speed and accuracy benchmarks. docs/performance.md has their published figures.

Each benchmark is a module with `run_benchmark(session)`, which returns a `Report`, and with a full
and a tiny size. `tests/test_benchmarks.py` runs each at its tiny size.
"""
