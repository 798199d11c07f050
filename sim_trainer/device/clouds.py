"""Mirrors `sample_cloud`, `compute_depth_patch` and `compute_rim_grid` of `perception`."""

from dataclasses import dataclass

import torch
import warp as wp

from policy_runtime.perception.clouds import (
    MIN_SUPPORTING_NEIGHBOURS,
    PLANE_FIT_RADIUS_PX,
    POINT_FEATURE_COUNT,
    RELATIVE_DEPTH_TOLERANCE,
)
from policy_runtime.perception.depth_patches import (
    PATCH_CELL_SIZE_M,
    PATCH_DEPTH_STEP_M,
    PATCH_SIZE,
)
from policy_runtime.perception.rim_grid import (
    MIN_RIM_NORMAL_Z,
    MIN_RIM_POINTS,
    RIM_CELL_OPEN,
    RIM_CELL_SIZE_M,
    RIM_CELL_SOLID,
    RIM_GRID_SIZE,
    RIM_HEIGHT_TOLERANCE_M,
)
from sim_trainer.device.launch import launch_kernel
from sim_trainer.device.windows import WindowLayout, is_inside

_EDGE, _INTERIOR = 1, 2
"""The classes of a valid pixel. An invalid one is 0."""


@dataclass(frozen=True)
class MaskedDepth:
    """The part's and the socket's windows for n scenes, in that order per scene."""

    layout: WindowLayout
    depth: torch.Tensor
    mask: torch.Tensor
    intrinsics: torch.Tensor
    """(2n, 4): fx, fy, cx and cy, relative to each window."""
    base_from_camera: torch.Tensor
    """(n, 4, 4), as calibrated."""


def sample_clouds(images: MaskedDepth, draws: torch.Tensor) -> torch.Tensor:
    """Return (2n, points + 1, POINT_WIDTH): a point per uniform draw, then the centre, or NaN."""
    layout, (window_count, point_count) = images.layout, draws.shape
    indices = layout.windows, layout.row_windows
    classes = layout.create_image(torch.int8)
    launch_kernel(_classify_pixels, layout.shape, *indices, images.depth, images.mask, classes)
    # The extra first column makes the cumulative sum exclusive.
    counts = layout.windows.new_zeros(2, layout.shape[0] + 1)
    sums = draws.new_zeros(window_count, 4)
    launch_kernel(_sum_rows, layout.shape[:1], *indices, images.depth, classes, counts, sums)
    clouds = draws.new_full((window_count, point_count + 1, POINT_FEATURE_COUNT), torch.nan)
    pixels = images.depth, images.mask, classes, counts.cumsum(1, dtype=torch.int32)
    camera = images.intrinsics, images.base_from_camera
    launch_kernel(_sample_points, draws.shape, layout.windows, *pixels, *camera, draws, clouds)
    launch_kernel(_compute_centres, [window_count], sums, *camera, clouds)
    return clouds


def compute_depth_patches(images: MaskedDepth, clouds: torch.Tensor) -> torch.Tensor:
    """Return (2n, 2, PATCH_SIZE, PATCH_SIZE) int8, as `compute_depth_patch` does per window."""
    patches = clouds.new_zeros((len(clouds), 2, PATCH_SIZE, PATCH_SIZE), dtype=torch.int8)
    pixels = images.layout.windows, images.depth, images.mask
    camera = images.intrinsics, images.base_from_camera
    centres = clouds[:, -1, :3].contiguous()
    launch_kernel(
        _fill_patches, (len(clouds), PATCH_SIZE, PATCH_SIZE), *pixels, *camera, centres, patches
    )
    return patches


def compute_rim_grids(
    images: MaskedDepth, clouds: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return each socket's grid and float64 origin (n, 3), as `compute_rim_grid` does."""
    points, centres = clouds[1::2, :-1], clouds[1::2, -1, :2].double()
    is_flat = points[..., 5] > MIN_RIM_NORMAL_Z
    heights = points[..., 2].where(is_flat, torch.nan).nanquantile(0.5, dim=1, keepdim=True)
    origins = torch.hstack(
        [((centres / RIM_CELL_SIZE_M).round() - RIM_GRID_SIZE // 2) * RIM_CELL_SIZE_M, heights]
    )
    origins = origins.where(is_flat.sum(1, keepdim=True) >= MIN_RIM_POINTS, torch.nan)
    grids = clouds.new_zeros((len(points), RIM_GRID_SIZE, RIM_GRID_SIZE), dtype=torch.int8)
    pixels = images.layout.windows, images.depth, images.mask
    camera = images.intrinsics, images.base_from_camera
    launch_kernel(_fill_rim_grids, grids.shape, *pixels, *camera, origins.float(), grids)
    return grids, origins


@wp.func
def _read_masked_depth(
    depth: wp.array2d[float], mask: wp.array2d[wp.bool], window: wp.vec3i, row: int, column: int
) -> float:
    if is_inside(window, row, column) and mask[window[0] + row, column]:
        return depth[window[0] + row, column]
    return wp.nan


@wp.kernel
def _classify_pixels(
    windows: wp.array[wp.vec3i],
    row_windows: wp.array[int],
    depth: wp.array2d[float],
    mask: wp.array2d[wp.bool],
    classes: wp.array2d[wp.int8],
) -> None:
    image_row, column = wp.tid()
    if not mask[image_row, column]:
        return
    window, z = windows[row_windows[image_row]], depth[image_row, column]
    row, tolerance = image_row - window[0], RELATIVE_DEPTH_TOLERANCE * z
    support, interior_count = int(-1), int(0)
    for down in range(-1, 2):
        for right in range(-1, 2):
            neighbour = _read_masked_depth(depth, mask, window, row + down, column + right)
            if wp.abs(neighbour - z) < tolerance:
                support += 1
            if wp.abs(down + right) == 1:
                outer = _read_masked_depth(depth, mask, window, row + 2 * down, column + 2 * right)
                if wp.abs(outer - z) < 2.0 * tolerance:
                    interior_count += 1
    if support >= MIN_SUPPORTING_NEIGHBOURS:
        classes[image_row, column] = wp.int8(wp.where(interior_count < 4, _EDGE, _INTERIOR))


@wp.kernel
def _sum_rows(
    windows: wp.array[wp.vec3i],
    row_windows: wp.array[int],
    depth: wp.array2d[float],
    classes: wp.array2d[wp.int8],
    counts: wp.array2d[int],
    sums: wp.array[wp.vec4],
) -> None:
    """Count each row's pixels by class, and add their column, row, depth and 1 to `sums`."""
    image_row = wp.tid()
    index = row_windows[image_row]
    row = float(image_row - windows[index][0])
    total, edge_count = wp.vec4(), int(0)
    for column in range(windows[index][1]):
        pixel_class = int(classes[image_row, column])
        if pixel_class != 0:
            total += wp.vec4(float(column), row, depth[image_row, column], 1.0)
            edge_count += wp.where(pixel_class == _EDGE, 1, 0)
    counts[_EDGE - 1, image_row + 1] = edge_count
    counts[_INTERIOR - 1, image_row + 1] = int(total[3]) - edge_count
    wp.atomic_add(sums, index, total)


@wp.func
def _compute_ray(lens: wp.vec4, column: float, row: float) -> wp.vec3:
    return wp.vec3((column - lens[2]) / lens[0], (row - lens[3]) / lens[1], 1.0)


@wp.func
def _to_camera_frame(base_from_camera: wp.mat44, point: wp.vec3) -> wp.vec3:
    eye = wp.vec3(base_from_camera[0, 3], base_from_camera[1, 3], base_from_camera[2, 3])
    return wp.transform_vector(wp.transpose(base_from_camera), point - eye)


@wp.func
def _find_pixel(
    classes: wp.array2d[wp.int8],
    counts_before: wp.array[int],
    window: wp.vec3i,
    pixel_class: int,
    rank: int,
) -> wp.vec2i:
    """Return the row and column of the window's pixel of that class and row-major `rank`."""
    image_rank = counts_before[window[0]] + rank
    image_row = wp.lower_bound(counts_before, window[0], window[0] + window[2] + 1, image_rank + 1)
    remaining, column = image_rank - counts_before[image_row - 1], int(-1)
    while remaining >= 0:
        column += 1
        if int(classes[image_row - 1, column]) == pixel_class:
            remaining -= 1
    return wp.vec2i(image_row - 1 - window[0], column)


@wp.kernel
def _sample_points(
    windows: wp.array[wp.vec3i],
    depth: wp.array2d[float],
    mask: wp.array2d[wp.bool],
    classes: wp.array2d[wp.int8],
    counts_before: wp.array2d[int],
    intrinsics: wp.array[wp.vec4],
    base_from_camera: wp.array[wp.mat44],
    draws: wp.array2d[float],
    clouds: wp.array3d[float],
) -> None:
    index, point = wp.tid()
    window, half = windows[index], draws.shape[1] // 2
    end_row = window[0] + window[2]
    pool_sizes = wp.vec2i(
        counts_before[0, end_row] - counts_before[0, window[0]],
        counts_before[1, end_row] - counts_before[1, window[0]],
    )
    pool = wp.where(point < half, 0, 1)
    first, stratum_count = pool * half, wp.where(pool == 0, half, draws.shape[1] - half)
    if pool_sizes[pool] == 0:
        pool = 1 - pool
    if pool_sizes[pool] == 0:
        return
    fraction = (float(point - first) + draws[index, point]) / float(stratum_count)
    rank = wp.min(int(fraction * float(pool_sizes[pool])), pool_sizes[pool] - 1)
    pixel = _find_pixel(classes, counts_before[pool], window, pool + 1, rank)

    # Fit a plane to (column, row, depth), relative to the pixel.
    pixel_depth = depth[window[0] + pixel[0], pixel[1]]
    count, total, products = float(0.0), wp.vec3(), wp.mat33()
    for v in range(-PLANE_FIT_RADIUS_PX, PLANE_FIT_RADIUS_PX + 1, 2):
        for u in range(-PLANE_FIT_RADIUS_PX, PLANE_FIT_RADIUS_PX + 1, 2):
            dz = _read_masked_depth(depth, mask, window, pixel[0] + v, pixel[1] + u) - pixel_depth
            if wp.abs(dz) < 2.5 * RELATIVE_DEPTH_TOLERANCE * pixel_depth:
                sample = wp.vec3(float(u), float(v), dz)
                count += 1.0
                total += sample
                products += wp.outer(sample, sample)
    mean = total / count
    scatter = products - wp.outer(total, mean)
    pixel_scatter = wp.mat22(scatter[0, 0] + 2.0, scatter[0, 1], scatter[0, 1], scatter[1, 1] + 2.0)
    slope = wp.inverse(pixel_scatter) @ wp.vec2(scatter[0, 2], scatter[1, 2])
    z = pixel_depth + mean[2] - slope[0] * mean[0] - slope[1] * mean[1]

    lens, pose = intrinsics[index], base_from_camera[index // 2]
    ray = _compute_ray(lens, float(pixel[1]), float(pixel[0]))
    du, dv = slope[0] * lens[0] / z, slope[1] * lens[1] / z
    position = wp.transform_point(pose, ray * z)
    normal = wp.normalize(wp.vec3(du, dv, -1.0 - ray[0] * du - ray[1] * dv))
    normal = wp.transform_vector(pose, normal)
    inward = wp.transform_vector(pose, wp.vec3(mean[0], mean[1], mean[2] * lens[0] / z))
    for axis in range(3):
        clouds[index, point, axis] = position[axis]
        clouds[index, point, 3 + axis] = normal[axis]
        clouds[index, point, 6 + axis] = -inward[axis] * 2.0 / float(PLANE_FIT_RADIUS_PX)


@wp.kernel
def _compute_centres(
    sums: wp.array[wp.vec4],
    intrinsics: wp.array[wp.vec4],
    base_from_camera: wp.array[wp.mat44],
    clouds: wp.array3d[float],
) -> None:
    index = wp.tid()
    if sums[index][3] > 0.0:
        mean = sums[index] / sums[index][3]
        ray = _compute_ray(intrinsics[index], mean[0], mean[1])
        centre = wp.transform_point(base_from_camera[index // 2], ray * mean[2])
        for axis in range(3):
            clouds[index, clouds.shape[1] - 1, axis] = centre[axis]


@wp.kernel
def _fill_patches(
    windows: wp.array[wp.vec3i],
    depth: wp.array2d[float],
    mask: wp.array2d[wp.bool],
    intrinsics: wp.array[wp.vec4],
    base_from_camera: wp.array[wp.mat44],
    centres: wp.array[wp.vec3],
    patches: wp.array4d[wp.int8],
) -> None:
    index, i, j = wp.tid()
    if wp.isnan(centres[index][0]):
        return
    window, lens = windows[index], intrinsics[index]
    centre = _to_camera_frame(base_from_camera[index // 2], centres[index])
    x = centre[0] + float(j - PATCH_SIZE // 2) * PATCH_CELL_SIZE_M
    y = centre[1] + float(i - PATCH_SIZE // 2) * PATCH_CELL_SIZE_M
    left = int(wp.rint(x / centre[2] * lens[0] + lens[2]))
    right = int(wp.rint((x + PATCH_CELL_SIZE_M) / centre[2] * lens[0] + lens[2]))
    top = int(wp.rint(y / centre[2] * lens[1] + lens[3]))
    bottom = int(wp.rint((y + PATCH_CELL_SIZE_M) / centre[2] * lens[1] + lens[3]))
    count, total = int(0), float(0.0)
    for row in range(wp.max(top, 0), wp.min(bottom, window[2])):
        for column in range(wp.max(left, 0), wp.min(right, window[1])):
            level = (
                _read_masked_depth(depth, mask, window, row, column) - centre[2]
            ) / PATCH_DEPTH_STEP_M
            if wp.abs(level) < 127.0:
                count += 1
                total += level
    if count > 0:
        patches[index, 0, i, j] = wp.int8(64 * count // ((right - left) * (bottom - top)))
        patches[index, 1, i, j] = wp.int8(wp.rint(total / float(count)))


@wp.kernel
def _fill_rim_grids(
    windows: wp.array[wp.vec3i],
    depth: wp.array2d[float],
    mask: wp.array2d[wp.bool],
    intrinsics: wp.array[wp.vec4],
    base_from_camera: wp.array[wp.mat44],
    origins: wp.array[wp.vec3],
    grids: wp.array3d[wp.int8],
) -> None:
    scene, i, j = wp.tid()
    if wp.isnan(origins[scene][0]):
        return
    window, lens, pose = windows[2 * scene + 1], intrinsics[2 * scene + 1], base_from_camera[scene]
    cell = _to_camera_frame(
        pose, origins[scene] + wp.vec3(float(i), float(j), 0.0) * RIM_CELL_SIZE_M
    )
    column = int(wp.floor(cell[0] / cell[2] * lens[0] + lens[2] + 0.5))
    row = int(wp.floor(cell[1] / cell[2] * lens[1] + lens[3] + 0.5))
    if is_inside(window, row, column):
        height = (pose[2, 3] - origins[scene][2]) * (1.0 - depth[window[0] + row, column] / cell[2])
        if height < -RIM_HEIGHT_TOLERANCE_M:
            grids[scene, i, j] = wp.int8(RIM_CELL_OPEN)
        elif height < RIM_HEIGHT_TOLERANCE_M and mask[window[0] + row, column]:
            grids[scene, i, j] = wp.int8(RIM_CELL_SOLID)
