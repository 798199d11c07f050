"""The Kinova Gen3 driver, and the subprocess through which it uses the Kortex API."""
