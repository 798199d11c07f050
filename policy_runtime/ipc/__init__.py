"""Inter-process communication: worker processes and lock-free shared memory."""
