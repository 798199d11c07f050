"""Mirrors `sensors.raster`: projection and depth-buffer rasterisation of many windows at once.

Window `2 * scene` surrounds the part, and window `2 * scene + 1` the socket. A pixel holds its
inverse depth in fixed point, and in its lowest bit whether it shows the window's target. One atomic
maximum then updates both.
"""

import warp as wp

from sim_trainer.sensors.raster import NEAR_PLANE, WALL_X

THREADS_PER_TRIANGLE = 8
"""Each draws every eighth row, so that a large triangle does not delay the rest."""
_INVERSE_DEPTH_SCALE = float(2**24)


@wp.func
def encode_pixel(inverse_depth: float, is_target: int) -> int:
    return int(inverse_depth * _INVERSE_DEPTH_SCALE) * 2 + is_target


@wp.func
def decode_inverse_depth(pixel: int) -> float:
    return float(pixel >> 1) / _INVERSE_DEPTH_SCALE


@wp.kernel
def project_triangles(
    vertices: wp.array3d[wp.vec3],
    bodies: wp.array2d[int],
    targets: wp.array2d[int],
    shape_index: wp.array[int],
    camera_from_body: wp.array2d[wp.mat44],
    intrinsics: wp.array[wp.vec4],
    projected: wp.array3d[wp.vec3],
    bounds: wp.array3d[wp.vec2],
) -> None:
    """Write each corner's column, row and inverse depth, and each target's low and high bounds."""
    scene, triangle, corner = wp.tid()
    shape = shape_index[scene]
    pose = camera_from_body[scene, bodies[shape, triangle]]
    point = wp.transform_point(pose, vertices[shape, triangle, corner])
    inverse_depth = 1.0 / wp.max(point[2], NEAR_PLANE)
    lens = intrinsics[scene]
    pixel = wp.vec2(
        point[0] * inverse_depth * lens[0] + lens[2], point[1] * inverse_depth * lens[1] + lens[3]
    )
    projected[scene, triangle, corner] = wp.vec3(pixel[0], pixel[1], inverse_depth)
    target = targets[shape, triangle]
    if target >= 0:
        wp.atomic_min(bounds, scene, target, 0, pixel)
        wp.atomic_max(bounds, scene, target, 1, pixel)


@wp.kernel
def draw_background(
    windows: wp.array[wp.vec3i],
    row_windows: wp.array[int],
    intrinsics: wp.array[wp.vec4],
    base_from_camera: wp.array[wp.mat44],
    pixels: wp.array2d[int],
) -> None:
    """Fill every window with the table and the wall. `intrinsics` has one row per window."""
    image_row, column = wp.tid()
    index = row_windows[image_row]
    if column >= windows[index][1]:
        return
    lens, pose = intrinsics[index], base_from_camera[index // 2]
    row = image_row - windows[index][0]
    ray = wp.vec3((float(column) - lens[2]) / lens[0], (float(row) - lens[3]) / lens[1], 1.0)
    ray = wp.transform_vector(pose, ray)
    inverse_depth = wp.max(-ray[2] / pose[2, 3], ray[0] / (WALL_X - pose[0, 3]))
    pixels[image_row, column] = encode_pixel(wp.max(inverse_depth, 0.1), 0)


@wp.func
def _extend_span(span: wp.vec2, start: wp.vec3, end: wp.vec3, row: float) -> wp.vec2:
    """Extend `span` to the column at which the edge crosses `row`, if it does."""
    if (start[1] <= row) == (end[1] <= row):
        return span
    crossing = start[0] + (end[0] - start[0]) * (row - start[1]) / (end[1] - start[1])
    return wp.vec2(wp.min(span[0], crossing), wp.max(span[1], crossing))


@wp.kernel
def draw_triangles(
    windows: wp.array[wp.vec3i],
    window_origins: wp.array[wp.vec2],
    projected: wp.array3d[wp.vec3],
    targets: wp.array2d[int],
    shape_index: wp.array[int],
    pixels: wp.array2d[int],
) -> None:
    index, triangle, thread = wp.tid()
    scene, window = index // 2, windows[index]
    origin = wp.vec3(window_origins[index][0], window_origins[index][1], 0.0)
    a = projected[scene, triangle, 0] - origin
    b = projected[scene, triangle, 1] - origin
    c = projected[scene, triangle, 2] - origin
    normal = wp.cross(b - a, c - a)
    if normal[2] > -1e-9:
        return
    per_column, per_row = -normal[0] / normal[2], -normal[1] / normal[2]
    is_target = wp.where(targets[shape_index[scene], triangle] == index % 2, 1, 0)
    first_row = wp.max(int(wp.ceil(wp.min(a[1], wp.min(b[1], c[1])))), 0)
    end_row = wp.min(int(wp.ceil(wp.max(a[1], wp.max(b[1], c[1])))), window[2])
    for row in range(first_row + thread, end_row, THREADS_PER_TRIANGLE):
        y = float(row)
        span = _extend_span(wp.vec2(1e9, -1e9), a, b, y)
        span = _extend_span(_extend_span(span, b, c, y), c, a, y)
        first_column = wp.max(int(wp.ceil(span[0])), 0)
        for column in range(first_column, wp.min(int(wp.ceil(span[1])), window[1])):
            inverse_depth = a[2] + per_row * (y - a[1]) + per_column * (float(column) - a[0])
            wp.atomic_max(pixels, window[0] + row, column, encode_pixel(inverse_depth, is_target))
