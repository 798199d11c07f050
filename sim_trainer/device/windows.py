"""Image windows of unequal sizes, stored one below the other in a single 2D tensor."""

from dataclasses import dataclass

import numpy as np
import torch
import warp as wp

from sim_trainer.device.launch import upload


@dataclass(frozen=True)
class WindowLayout:
    """Pixel (row, column) of window `w` is at `[windows[w].first_row + row, column]`."""

    windows: torch.Tensor
    """(window count, 3) int32: first row, width and height. Kernels take it as `wp.vec3i`."""
    row_windows: torch.Tensor
    """(row count,) int32: the window of each row."""
    shape: tuple[int, int]

    @staticmethod
    def from_sizes(sizes: np.ndarray, device: torch.device) -> "WindowLayout":
        """`sizes` is (window count, 2): width and height in pixels, which may be zero."""
        widths, heights = sizes.T
        windows = np.column_stack([heights.cumsum() - heights, widths, heights])
        row_windows = np.repeat(np.arange(len(sizes)), heights)
        shape = len(row_windows), int(widths.max())
        return WindowLayout(
            upload(windows, device, torch.int32), upload(row_windows, device, torch.int32), shape
        )

    def create_image(self, dtype: torch.dtype) -> torch.Tensor:
        return torch.zeros(self.shape, dtype=dtype, device=self.windows.device)


@wp.func
def is_inside(window: wp.vec3i, row: int, column: int) -> bool:
    return row >= 0 and row < window[2] and column >= 0 and column < window[1]
