"""Mirrors `sensors.depth.add_depth_noise` and `sensors.masks`: depth noise and mask errors."""

import warp as wp

from sim_trainer.device.raster import decode_inverse_depth
from sim_trainer.device.windows import is_inside
from sim_trainer.sensors.depth import (
    DEPTH_NOISE,
    EDGE_HOLE_PROBABILITY,
    EDGE_OUTLIER_PROBABILITY,
    EDGE_THRESHOLD,
    INTERIOR_HOLE_PROBABILITY,
)


@wp.func
def _read_inverse_depth(pixels: wp.array2d[int], window: wp.vec3i, row: int, column: int) -> float:
    image_row = window[0] + wp.clamp(row, 0, window[2] - 1)
    return decode_inverse_depth(pixels[image_row, wp.clamp(column, 0, window[1] - 1)])


@wp.kernel
def measure_depth(
    windows: wp.array[wp.vec3i],
    row_windows: wp.array[int],
    pixels: wp.array2d[int],
    noise_bank: wp.array3d[float],
    bank_offsets: wp.array[wp.vec2i],
    depth: wp.array2d[float],
) -> None:
    image_row, column = wp.tid()
    index = row_windows[image_row]
    window = windows[index]
    if column >= window[1]:
        return
    row = image_row - window[0]
    value = _read_inverse_depth(pixels, window, row, column)
    neighbours = wp.vec4(
        _read_inverse_depth(pixels, window, row - 1, column),
        _read_inverse_depth(pixels, window, row + 1, column),
        _read_inverse_depth(pixels, window, row, column - 1),
        _read_inverse_depth(pixels, window, row, column + 1),
    )
    low, high = wp.min(neighbours), wp.max(neighbours)
    step = wp.where(value - low > high - value, low, high) - value
    bank_row, bank_column = bank_offsets[index][0] + row, bank_offsets[index][1] + column
    draw = noise_bank[1, bank_row, bank_column]
    if wp.abs(step) > EDGE_THRESHOLD * value:
        if draw < EDGE_HOLE_PROBABILITY:
            value = wp.nan
        elif draw < EDGE_HOLE_PROBABILITY + EDGE_OUTLIER_PROBABILITY:
            value += step * (draw - EDGE_HOLE_PROBABILITY) / EDGE_OUTLIER_PROBABILITY
    elif draw < INTERIOR_HOLE_PROBABILITY:
        value = wp.nan
    depth[image_row, column] = 1.0 / value + DEPTH_NOISE * noise_bank[0, bank_row, bank_column]


@wp.func
def _read_target_bit(pixels: wp.array2d[int], window: wp.vec3i, row: int, column: int) -> int:
    if not is_inside(window, row, column):
        return 0
    return pixels[window[0] + row, column] & 1


@wp.func
def _is_occluded(box: wp.vec4i, row: int, column: int) -> bool:
    """`box` is left, top, width and height."""
    return is_inside(wp.vec3i(0, box[2], box[3]), row - box[1], column - box[0])


@wp.kernel
def draw_masks(
    windows: wp.array[wp.vec3i],
    row_windows: wp.array[int],
    pixels: wp.array2d[int],
    lags: wp.array[wp.vec2i],
    growths: wp.array[int],
    occluded_boxes: wp.array[wp.vec4i],
    mask: wp.array2d[wp.bool],
) -> None:
    """Write each target's mask: shifted by its lag, dilated or eroded, and less one box."""
    image_row, column = wp.tid()
    index = row_windows[image_row]
    window = windows[index]
    row = image_row - window[0]
    if column >= window[1] or _is_occluded(occluded_boxes[index], row, column):
        return
    y, x = row + lags[index][1], column + lags[index][0]
    count, threshold = _read_target_bit(pixels, window, y, x), 0
    is_interior = is_inside(window, row - 1, column - 1) and is_inside(window, row + 1, column + 1)
    if growths[index] != 0 and is_interior:
        count += _read_target_bit(pixels, window, y - 1, x)
        count += _read_target_bit(pixels, window, y + 1, x)
        count += _read_target_bit(pixels, window, y, x - 1)
        count += _read_target_bit(pixels, window, y, x + 1)
        threshold = wp.where(growths[index] > 0, 0, 4)
    mask[image_row, column] = count > threshold


@wp.kernel
def flip_mask_pixels(
    windows: wp.array[wp.vec3i],
    seeds: wp.array[int],
    flip_counts: wp.array[int],
    occluded_boxes: wp.array[wp.vec4i],
    mask: wp.array2d[wp.bool],
) -> None:
    index = wp.tid()
    window, state = windows[index], wp.uint32(seeds[index])
    for _ in range(flip_counts[index]):
        state = (wp.uint32(1103515245) * state + wp.uint32(12345)) & wp.uint32(0x7FFFFFFF)
        pixel = int(state >> wp.uint32(8)) % (window[1] * window[2])
        row, column = pixel // window[1], pixel % window[1]
        if not _is_occluded(occluded_boxes[index], row, column):
            mask[window[0] + row, column] = not mask[window[0] + row, column]


@wp.func
def _project_on_heading(window: wp.vec3i, heading: float, row: int, column: int) -> float:
    """Return the pixel's position along `heading`, offset so that it is positive."""
    offset = float(window[1] + window[2])
    return offset + wp.cos(heading) * float(column) + wp.sin(heading) * float(row)


@wp.kernel
def count_mask_along_heading(
    windows: wp.array[wp.vec3i],
    row_windows: wp.array[int],
    mask: wp.array2d[wp.bool],
    headings: wp.array[float],
    histograms: wp.array2d[int],
) -> None:
    image_row, column = wp.tid()
    if mask[image_row, column]:
        index = row_windows[image_row]
        row = image_row - windows[index][0]
        position = _project_on_heading(windows[index], headings[index // 2], row, column)
        wp.atomic_add(histograms, index, int(position), 1)


@wp.kernel
def blank_depth_behind_edge(
    windows: wp.array[wp.vec3i],
    row_windows: wp.array[int],
    headings: wp.array[float],
    edges: wp.array[float],
    depth: wp.array2d[float],
) -> None:
    image_row, column = wp.tid()
    index = row_windows[image_row]
    row = image_row - windows[index][0]
    if _project_on_heading(windows[index], headings[index // 2], row, column) < edges[index] + 0.5:
        depth[image_row, column] = wp.nan
