"""The control loop, and the motions that it runs: policy trials and scripted moves."""
