"""The Numba decorator that compiles per-pixel loops."""

from numba import njit

# NaN marks missing depth, so only the fast-math flags that preserve NaN are enabled.
jit_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "arcp", "nsz"})
