"""Mirrors the rim memory and the solver of `policy.outline_fit`."""

import numpy as np
import torch
import warp as wp

from policy_runtime.perception.rim_grid import RIM_CELL_SIZE_M, RIM_GRID_SIZE
from policy_runtime.policy.outline_fit import (
    ITERATION_COUNT,
    MAX_CHANGED_CELLS,
    MAX_VIEW_COUNT,
    MAX_WALL_NORMAL_Z,
    NOMINAL_CLEARANCE_CELLS,
    REGULARISATION,
    SEARCH_RADIUS_CELLS,
    OutlineFit,
)
from sim_trainer.device.launch import launch_kernel, upload

_EDGE_INDEX_BITS = 15
"""A cell's key is its squared distance to an edge in fixed point, then the edge's index in these
low bits. One atomic minimum then selects the nearest edge."""
_DISTANCE_SCALE = 2048.0
_NO_EDGE = 2**31 - 1
_REGULARISATION = wp.vec4(*REGULARISATION)


class DeviceOutlineFit(OutlineFit):
    """Takes the rim grids and the points as tensors, and keeps its memory on `device`."""

    def __init__(self, scene_count: int, device: torch.device) -> None:
        super().__init__(scene_count)
        self._device = device
        shape = scene_count, RIM_GRID_SIZE, RIM_GRID_SIZE
        self._solidity, self._view_counts = torch.zeros(2, *shape, device=device)
        self._edge_table = torch.zeros(
            scene_count, 2 * RIM_GRID_SIZE * RIM_GRID_SIZE, 4, device=device
        )
        self._edge_keys = torch.full(shape, _NO_EDGE, dtype=torch.int32, device=device)

    def _update_rim_memory(self, rim: np.ndarray, origin: np.ndarray, facing: np.ndarray) -> None:
        device, grids, memory = (
            self._device,
            torch.as_tensor(rim),
            (self._solidity, self._view_counts),
        )
        shifts, is_visible = (
            (origin - self._memory_origin) / RIM_CELL_SIZE_M,
            np.isfinite(origin[:, 0]),
        )
        overlaps = np.abs(shifts[:, :2]).sum(axis=1) < RIM_GRID_SIZE // 3
        # A shift of a whole grid merges nothing.
        shifts = upload(
            np.where(overlaps[:, None], np.rint(shifts[:, :2]), RIM_GRID_SIZE), device, torch.int32
        )
        changed_counts = shifts.new_zeros(len(shifts))
        launch_kernel(_merge_views, grids.shape, grids, shifts, *memory, changed_counts)
        is_stale = is_visible & (~overlaps | (changed_counts.cpu().numpy() >= MAX_CHANGED_CELLS))
        self._memory_origin[is_stale] = origin[is_stale]
        stale = upload(np.flatnonzero(is_stale), device, torch.int64)
        self._solidity[stale], self._view_counts[stale] = (
            grids[stale].float(),
            grids[stale].abs().float(),
        )

        self._edge_keys.masked_fill_(
            upload(is_visible, device, torch.bool)[:, None, None], _NO_EDGE
        )
        outputs = self._edge_table, self._edge_keys
        launch_kernel(_find_edges, (*grids.shape, 2), *memory, upload(facing, device), *outputs)

    def _solve_gauss_newton(
        self,
        points: np.ndarray,
        tip: np.ndarray,
        lean: np.ndarray,
        pivot: np.ndarray,
        state: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        *axis, states = (upload(array, self._device) for array in (tip[:, 0], lean, pivot, state))
        qualities = states.new_empty(*state.shape[:2], 2)
        edges = self._edge_table, self._edge_keys
        launch_kernel(_refine_states, state.shape[:2], points, *axis, *edges, states, qualities)
        results = torch.dstack([states, qualities]).double().cpu().numpy()
        return results[..., :4], results[..., 4], results[..., 5]


@wp.kernel
def _merge_views(
    grids: wp.array3d[wp.int8],
    shifts: wp.array[wp.vec2i],
    solidity: wp.array3d[float],
    view_counts: wp.array3d[float],
    changed_counts: wp.array[int],
) -> None:
    scene, i, j = wp.tid()
    source = wp.vec2i(i, j) - shifts[scene]
    if wp.min(source) < 0 or wp.max(source) >= RIM_GRID_SIZE:
        return
    value, mean = float(grids[scene, source[0], source[1]]), solidity[scene, i, j]
    if value != 0.0:
        if value * mean < -0.8:
            wp.atomic_add(changed_counts, scene, 1)
        view_counts[scene, i, j] = wp.min(view_counts[scene, i, j] + 1.0, float(MAX_VIEW_COUNT))
        solidity[scene, i, j] = mean + (value - mean) / view_counts[scene, i, j]


@wp.kernel
def _find_edges(
    solidity: wp.array3d[float],
    view_counts: wp.array3d[float],
    facing: wp.array[wp.vec2],
    edge_table: wp.array2d[wp.vec4],
    edge_keys: wp.array3d[int],
) -> None:
    """Test for an edge between cell (i, j) and a neighbour. `facing` is NaN if no rim shows."""
    scene, i, j, di = wp.tid()
    if wp.min(i, j) < SEARCH_RADIUS_CELLS or wp.max(i, j) >= RIM_GRID_SIZE - SEARCH_RADIUS_CELLS:
        return
    dj = 1 - di
    value, neighbour = solidity[scene, i, j], solidity[scene, i + di, j + dj]
    if (value > 0.0) == (neighbour > 0.0):
        return
    if view_counts[scene, i, j] * view_counts[scene, i + di, j + dj] == 0.0:
        return
    gradient = wp.vec2(1e-6)
    for a in range(-2, 3):
        for b in range(-2, 3):
            gradient += wp.vec2(float(a), float(b)) * solidity[scene, i + a, j + b]
    normal = wp.normalize(gradient)
    if wp.dot(normal, facing[scene]) > -0.3:
        position = wp.vec2(float(di), float(dj)) * (value / (value - neighbour))
        position += wp.vec2(float(i), float(j))
        index = (i * RIM_GRID_SIZE + j) * 2 + di
        edge_table[scene, index] = wp.vec4(position[0], position[1], normal[0], normal[1])
        for row in range(i - SEARCH_RADIUS_CELLS, i + SEARCH_RADIUS_CELLS + 1):
            for column in range(j - SEARCH_RADIUS_CELLS, j + SEARCH_RADIUS_CELLS + 1):
                squared_distance = wp.length_sq(wp.vec2(float(row), float(column)) - position)
                if squared_distance < float(SEARCH_RADIUS_CELLS * SEARCH_RADIUS_CELLS):
                    key = (int(squared_distance * _DISTANCE_SCALE) << _EDGE_INDEX_BITS) + index
                    wp.atomic_min(edge_keys, scene, row, column, key)


@wp.kernel
def _refine_states(
    points: wp.array3d[float],
    tip_heights: wp.array[float],
    leans: wp.array[wp.vec2],
    pivots: wp.array[wp.vec2],
    edge_table: wp.array2d[wp.vec4],
    edge_keys: wp.array3d[int],
    states: wp.array2d[wp.vec4],
    qualities: wp.array2d[wp.vec2],
) -> None:
    scene, start = wp.tid()
    state = states[scene, start]
    lean = leans[scene]
    for _ in range(ITERATION_COUNT):
        hessian, gradient = wp.mat44(), wp.vec4()
        rotation = wp.mat22(wp.cos(state[2]), -wp.sin(state[2]), wp.sin(state[2]), wp.cos(state[2]))
        for index in range(points.shape[1]):
            point = points[scene, index]
            point_normal = wp.vec2(point[3], point[4])
            level = wp.vec2(point[0], point[1]) - (point[2] - tip_heights[scene]) * lean
            arm = rotation @ ((level - pivots[scene]) / RIM_CELL_SIZE_M)
            x, y, limit = state[0] + arm[0], state[1] + arm[1], float(RIM_GRID_SIZE - 1)
            is_on_wall = wp.abs(wp.dot(point_normal, lean) + point[5]) <= MAX_WALL_NORMAL_Z
            if not (is_on_wall and x >= 0.0 and x < limit and y >= 0.0 and y < limit):
                continue
            key = edge_keys[scene, int(x + 0.5), int(y + 0.5)]
            if key == _NO_EDGE:
                continue
            edge = edge_table[scene, key & ((1 << _EDGE_INDEX_BITS) - 1)]
            if wp.dot(wp.vec2(edge[2], edge[3]), point_normal) < 0.0:
                continue
            residual = edge[2] * (edge[0] - x) + edge[3] * (edge[1] - y) - state[3]
            weight = 1.0 / (1.0 + residual * residual)
            jacobian = wp.vec4(edge[2], edge[3], edge[3] * arm[0] - edge[2] * arm[1], 1.0)
            hessian += weight * wp.outer(jacobian, jacobian)
            gradient += weight * residual * jacobian
        covariance = wp.inverse(hessian + wp.diag(_REGULARISATION))
        gradient += wp.vec4(
            0.0, 0.0, 0.0, _REGULARISATION[3] * (NOMINAL_CLEARANCE_CELLS - state[3])
        )
        state += covariance @ gradient
        qualities[scene, start] = wp.vec2(hessian[3, 3], covariance[2, 2])
    states[scene, start] = state
