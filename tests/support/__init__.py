"""Code shared by the tests and the benchmarks. It imports neither, and is not installed."""
