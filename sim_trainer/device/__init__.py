"""The sensor models and the policy's input stages as Warp kernels, for training on a GPU.

Each mirrors a Numba original that allocates and loops per image, which a GPU thread cannot do.
`tests/sim_trainer/test_device_sensors.py` compares the two.
"""
