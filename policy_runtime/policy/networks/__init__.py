"""The student's torch modules.

Do not reorder their submodules: checkpoints store optimiser state by parameter index. To rename a
submodule, update its entry in `policy.weight_keys`.
"""
