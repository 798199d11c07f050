"""Planar registration of the part's visible wall to the hole's outline.

The network learns how much to rely on the result. A part at the rim occludes the hole just when
its outline is needed, so rim grids from earlier steps are accumulated in a memory. Lengths in the
solver and the kernels are in cells of that memory.
"""

import numpy as np

from policy_runtime.perception.rim_grid import RIM_CELL_SIZE_M, RIM_GRID_SIZE
from policy_runtime.utils.jit import jit_kernel

FIT_WIDTH = 7
"""Columns of a fit: the error in x, y (metres) and yaw (radians); the logarithms of the yaw's
spread between starts and of its standard error; the inlier fraction; and 1. All are zero where
there is no fit."""
MAX_VIEW_COUNT = 10
"""Beyond this many views, a cell's mean becomes a moving average."""
MAX_CHANGED_CELLS = 250
"""The memory restarts if this many cells change, as when the socket moves by a millimetre."""
SEARCH_RADIUS_CELLS = 4
"""Largest distance between a wall point and the edge that it is matched to."""
START_YAWS = np.radians(np.arange(-15.0, 16.0, 5.0))
"""The solver starts from each of these offsets from the initial yaw."""
NOMINAL_CLEARANCE_CELLS = 0.6
MAX_WALL_NORMAL_Z = 0.6
"""A point is on the wall if its normal has a smaller component along the part's axis."""
ITERATION_COUNT = 4
REGULARISATION = np.array([0.5, 0.5, 300.0, 20.0])
"""Damping of x, y, yaw and clearance, for directions that the points do not constrain."""
_MAX_EDGE_COUNT = 2048
_MIN_INLIER_WEIGHT = 10


class OutlineFit:
    """The rim memory and the solver, for a batch of scenes."""

    def __init__(self, scene_count: int) -> None:
        grid_shape = scene_count, RIM_GRID_SIZE, RIM_GRID_SIZE
        self._mean_grids, self._grid_view_counts = np.zeros((2, *grid_shape), np.float32)
        self._memory_origin = np.full((scene_count, 3), np.nan)
        """The base-frame position of each memory's first cell; NaN if the memory is empty."""
        self._edges = np.zeros((scene_count, _MAX_EDGE_COUNT, 4))
        self._nearest_edge_indices = np.zeros(grid_shape, np.int16)

    def reset(self, scene_indices: np.ndarray | slice) -> None:
        """Empty the rim memory of the given scenes."""
        self._memory_origin[scene_indices] = np.nan

    def get_memory(self) -> dict[str, np.ndarray]:
        """Return the memory's arrays, not copies. Recordings store them under these keys."""
        return {
            "rim_solid": self._mean_grids,
            "rim_views": self._grid_view_counts,
            "rim_origin": self._memory_origin,
        }

    def compute_fit(
        self,
        rim: np.ndarray,
        rim_origin: np.ndarray,
        object_points: np.ndarray,
        ee_position: np.ndarray,
        camera_position: np.ndarray,
        initial_error: np.ndarray,
    ) -> np.ndarray:
        """Add `rim` to the memory, and return the fit (n, FIT_WIDTH).

        `initial_error` (n, 6) is an estimate of the pose error, in metres and radians. The other
        arguments are as in `Observation`, in the base frame.
        """
        camera_offset = (camera_position - rim_origin)[:, :2]
        camera_direction = camera_offset / np.linalg.norm(camera_offset, axis=1, keepdims=True)
        self._update_rim_memory(rim, rim_origin, camera_direction)
        tilt = initial_error[:, (4, 3)] * (1, -1)
        tip_height = rim_origin[:, 2:] + initial_error[:, 2:3]
        pivot = ee_position[:, :2] - (ee_position[:, 2:] - tip_height) * tilt
        pivot_cells = (pivot - self._memory_origin[:, :2]) / RIM_CELL_SIZE_M
        states = np.full((len(pivot), len(START_YAWS), 4), NOMINAL_CLEARANCE_CELLS)
        states[..., :2] = (pivot_cells - initial_error[:, :2] / RIM_CELL_SIZE_M)[:, None]
        states[..., 2] = START_YAWS - initial_error[:, 5:]
        states, inlier_weights, yaw_variances = self._solve_gauss_newton(
            object_points, tip_height, tilt, pivot, states
        )

        best_weight = inlier_weights.max(axis=1, keepdims=True)
        start_weights = np.exp((inlier_weights - best_weight) / 2)
        start_weights /= start_weights.sum(axis=1, keepdims=True)
        mean_state = np.vecmat(start_weights, states)
        yaw_offsets = states[..., 2] - mean_state[:, 2:3]
        yaw_spread = np.sqrt(np.vecdot(start_weights, np.square(yaw_offsets)))
        yaw_standard_error = np.vecdot(start_weights, np.sqrt(yaw_variances))
        columns = [
            (pivot_cells - mean_state[:, :2]) * RIM_CELL_SIZE_M,
            -mean_state[:, 2],
            np.log(yaw_spread / 0.02 + 0.1),
            np.log(yaw_standard_error / 0.01),
            best_weight / object_points.shape[1],
            best_weight > 0,
        ]
        return np.where(best_weight >= _MIN_INLIER_WEIGHT, np.column_stack(columns), 0)

    def _solve_gauss_newton(
        self,
        points: np.ndarray,
        tip_height: np.ndarray,
        tilt: np.ndarray,
        pivot: np.ndarray,
        states: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Refine `states` (n, starts, 4): the pivot's x and y in the memory, yaw and clearance.

        `tilt` (n, 2) is the horizontal displacement of the part's axis per unit of height. `pivot`
        (n, 2) is the base-frame point at `tip_height` about which yaw is measured.

        Returns:
            The states, the sum of each state's point weights, and the variance of its yaw.
        """
        # Project each point along the part's axis to the tip, and discard those on its top face.
        projected = points[..., :2] - (points[..., 2:3] - tip_height[:, None]) * tilt[:, None]
        axial_normals = np.vecdot(points[..., 3:5], tilt[:, None]) + points[..., 5]
        projected[np.abs(axial_normals) > MAX_WALL_NORMAL_Z] = np.nan
        wall_points = np.dstack([(projected - pivot[:, None]) / RIM_CELL_SIZE_M, points[..., 3:5]])
        for _ in range(ITERATION_COUNT):
            system = _build_normal_equations(
                wall_points, self._edges, self._nearest_edge_indices, states
            )
            covariance = np.linalg.inv(system[..., :4, :4] + np.diag(REGULARISATION))
            system[..., 3, 4] += REGULARISATION[3] * (NOMINAL_CLEARANCE_CELLS - states[..., 3])
            states += np.matvec(covariance, system[..., :4, 4])
        return states, system[..., 3, 3], covariance[..., 2, 2]

    def _update_rim_memory(
        self, rim: np.ndarray, rim_origin: np.ndarray, camera_direction: np.ndarray
    ) -> None:
        """Merge `rim` into the memory, and extract its edges. `camera_direction` is (n, 2)."""
        shifts = (rim_origin - self._memory_origin) / RIM_CELL_SIZE_M
        for scene in np.flatnonzero(np.isfinite(rim_origin[:, 0])):
            mean_grid, view_counts = self._mean_grids[scene], self._grid_view_counts[scene]
            grid = rim[scene]
            if not _merge_grid(mean_grid, view_counts, grid, shifts[scene, 0], shifts[scene, 1]):
                mean_grid[:], view_counts[:] = grid, np.abs(grid)
                self._memory_origin[scene] = rim_origin[scene]
            edges, nearest_indices = self._edges[scene], self._nearest_edge_indices[scene]
            _extract_edges(mean_grid, view_counts, camera_direction[scene], edges, nearest_indices)


@jit_kernel
def _merge_grid(
    mean_grid: np.ndarray, view_counts: np.ndarray, grid: np.ndarray, shift_x: float, shift_y: float
) -> bool:
    """Average in a shifted `grid`. Return False if the memory is empty or the socket has moved."""
    # Negated, so that the NaN shift of an empty memory also returns.
    if not abs(shift_x) + abs(shift_y) < RIM_GRID_SIZE // 3:
        return False
    di, dj, changed_count = round(shift_x), round(shift_y), 0
    for i in range(max(di, 0), RIM_GRID_SIZE + min(di, 0)):
        for j in range(max(dj, 0), RIM_GRID_SIZE + min(dj, 0)):
            value = grid[i - di, j - dj]
            if value != 0:
                changed_count += value * mean_grid[i, j] < -0.8
                view_counts[i, j] = min(view_counts[i, j] + 1, MAX_VIEW_COUNT)
                mean_grid[i, j] += (value - mean_grid[i, j]) / view_counts[i, j]
    return changed_count < MAX_CHANGED_CELLS


@jit_kernel
def _extract_edges(
    mean_grid: np.ndarray,
    view_counts: np.ndarray,
    camera_direction: np.ndarray,
    edges: np.ndarray,
    nearest_indices: np.ndarray,
) -> None:
    """Write the zero crossings of `mean_grid` to `edges`, and each cell's nearest edge or -1.

    An edge is (x, y, normal x, normal y), with the normal pointing into the solid. Only the side of
    the hole nearest the camera is kept. The part's visible wall belongs there, and the depth is
    discontinuous there, whereas it changes gradually on the far side.
    """
    squared_distances = np.full((RIM_GRID_SIZE, RIM_GRID_SIZE), SEARCH_RADIUS_CELLS**2, np.float32)
    edge_count = 0
    nearest_indices[:] = -1
    for i in range(SEARCH_RADIUS_CELLS, RIM_GRID_SIZE - SEARCH_RADIUS_CELLS):
        for j in range(SEARCH_RADIUS_CELLS, RIM_GRID_SIZE - SEARCH_RADIUS_CELLS):
            for di in range(2):
                dj = 1 - di
                value, neighbour_value = mean_grid[i, j], mean_grid[i + di, j + dj]
                if (value > 0) == (neighbour_value > 0):
                    continue
                if view_counts[i, j] * view_counts[i + di, j + dj] == 0:
                    continue
                normal_x, normal_y = _compute_gradient_direction(mean_grid, i, j)
                alignment = normal_x * camera_direction[0] + normal_y * camera_direction[1]
                if alignment > -0.3 and edge_count < _MAX_EDGE_COUNT:
                    fraction, edge = value / (value - neighbour_value), edges[edge_count]
                    edge[0], edge[1] = i + di * fraction, j + dj * fraction
                    edge[2], edge[3] = normal_x, normal_y
                    _assign_nearest_edge(squared_distances, nearest_indices, i, j, edge, edge_count)
                    edge_count += 1


@jit_kernel
def _compute_gradient_direction(grid: np.ndarray, i: int, j: int) -> tuple[float, float]:
    """Return the unit gradient of `grid` over the 5×5 cells around (i, j)."""
    x = y = 1e-6
    for di in range(-2, 3):
        for dj in range(-2, 3):
            x += di * grid[i + di, j + dj]
            y += dj * grid[i + di, j + dj]
    norm = np.sqrt(x * x + y * y)
    return x / norm, y / norm


@jit_kernel
def _assign_nearest_edge(
    squared_distances: np.ndarray,
    nearest_indices: np.ndarray,
    i: int,
    j: int,
    edge: np.ndarray,
    edge_index: int,
) -> None:
    """Assign `edge_index` to the cells around (i, j) that have no nearer edge."""
    for x in range(i - SEARCH_RADIUS_CELLS, i + SEARCH_RADIUS_CELLS + 1):
        for y in range(j - SEARCH_RADIUS_CELLS, j + SEARCH_RADIUS_CELLS + 1):
            squared_distance = (x - edge[0]) ** 2 + (y - edge[1]) ** 2
            if squared_distance < squared_distances[x, y]:
                squared_distances[x, y], nearest_indices[x, y] = squared_distance, edge_index


@jit_kernel
def _build_normal_equations(
    wall_points: np.ndarray, edges: np.ndarray, nearest_indices: np.ndarray, states: np.ndarray
) -> np.ndarray:
    """Return Cauchy-weighted point-to-line normal equations, (n, starts, 4, 5).

    The unknowns are x, y, yaw and clearance. The last column is the right-hand side.
    """
    systems = np.zeros((len(wall_points), len(START_YAWS), 4, 5))
    for scene in range(len(wall_points)):
        for start in range(len(START_YAWS)):
            state, system = states[scene, start], systems[scene, start]
            cos, sin = np.cos(state[2]), np.sin(state[2])
            for point in wall_points[scene]:
                u, v = cos * point[0] - sin * point[1], sin * point[0] + cos * point[1]
                x, y = state[0] + u, state[1] + v
                if not (0 <= x < RIM_GRID_SIZE - 1 and 0 <= y < RIM_GRID_SIZE - 1):
                    continue
                index = nearest_indices[scene, int(x + 0.5), int(y + 0.5)]
                nx, ny = edges[scene, index, 2], edges[scene, index, 3]
                if index < 0 or nx * point[2] + ny * point[3] < 0:
                    continue
                distance = nx * (edges[scene, index, 0] - x) + ny * (edges[scene, index, 1] - y)
                residual = distance - state[3]
                weight = 1 / (1 + residual * residual)
                terms = (nx, ny, ny * u - nx * v, 1.0, residual)
                for row in range(4):
                    for column in range(5):
                        system[row, column] += weight * terms[row] * terms[column]
    return systems
