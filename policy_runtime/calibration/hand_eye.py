"""Eye-to-hand calibration: the pose of a fixed camera, from images of a board in the hand."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import scipy
from scipy.spatial.transform import Rotation

from policy_runtime.calibration.board import BoardCorners
from policy_runtime.devices import Intrinsics
from policy_runtime.errors import PegboardError
from policy_runtime.geometry.poses import apply_pose_delta, compute_pose_error, make_pose

MIN_SAMPLE_COUNT = 8
_MIN_ROTATION_STD_RAD = np.radians(4)
_MIN_TRANSLATION_STD_M = 0.008
"""Both are standard deviations of the sample poses along their second principal axis."""
_MAX_RESIDUAL_PX = 1.5
_MAX_STANDARD_ERRORS = (0.002, np.radians(0.3))
_MAX_SQUARE_MISMATCH = 0.05
"""As a fraction of the entered size. More than this is a wrong entry or a wrong arm scale."""
CALIBRATION_POSE_DELTAS = np.array(
    [
        (0, 0, 0, 0, 0, 0),
        (0, 40, 0, 0, 0, 20),
        (-30, 50, 10, 15, 0, 10),
        (-40, 40, 20, 0, 15, -15),
        (-40, 0, 30, -15, 10, 0),
        (-40, -40, 20, 0, -15, 15),
        (-30, -50, 10, -15, 0, -10),
        (0, -40, 0, 0, 0, -20),
        (20, -30, 20, 15, -10, -15),
        (30, 0, 20, 0, -15, 0),
        (20, 30, 20, -15, -10, 15),
        (10, 0, 10, 0, 15, 0),
    ]
) * np.repeat([1e-3, np.pi / 180], 3)
"""(12, 6) end-effector offsets that give a well-conditioned solution. None lowers the hand.

Each is a translation in metres and a rotation vector in radians, for `apply_pose_delta`.
"""


@dataclass(frozen=True)
class CalibrationSample:
    """The board's corners in one image, with the arm's pose. The page calls this a view."""

    base_from_holder: np.ndarray
    """(4, 4) pose of any frame that is rigidly attached to the board, such as the flange."""
    corners: BoardCorners


@dataclass(frozen=True)
class HandEyeSolution:
    """An estimated camera pose, with measures of its quality."""

    base_from_camera: np.ndarray
    residuals: list[float]
    """Each sample's root-mean-square reprojection error, in pixels."""
    standard_errors: tuple[float, float]
    """Of the camera's position in metres, and of its orientation in radians."""
    estimated_square_size_m: float
    """The side of a board square, as the arm's motion determines it."""
    entered_square_size_m: float

    def get_rejection_reason(self) -> str | None:
        """Return a message for the operator if this solution must not be saved."""
        if (max_residual := max(self.residuals)) > _MAX_RESIDUAL_PX:
            return (
                f"View {self.residuals.index(max_residual) + 1} is off by {max_residual:.1f} "
                "pixels. Remove it. If many are off, check that the board is flat and fixed."
            )
        if np.greater(self.standard_errors, _MAX_STANDARD_ERRORS).any():
            return "The standard error is still above 2 mm or 0.3°. Add views, farther apart."
        estimated_size, entered_size = self.estimated_square_size_m, self.entered_square_size_m
        if abs(estimated_size / entered_size - 1) > _MAX_SQUARE_MISMATCH:
            return (
                f"The arm's motion gives a square size of {estimated_size * 1e3:.1f} mm, "
                f"but {entered_size * 1e3:g} mm was entered. Measure a square again."
            )
        return None


def solve_hand_eye(
    samples: Sequence[CalibrationSample], intrinsics: Intrinsics, square_size_m: float
) -> HandEyeSolution:
    """Initialise with OpenCV's closed-form solution, then minimise the reprojection error.

    `square_size_m` is only an initial estimate. A 2% error in it would displace the camera by 2%
    of its distance with almost no residual, so the fit includes the board's scale. It has one scale
    per axis, because a printer's feed direction and line direction scale differently.

    Raises:
        PegboardError: If the samples are too few, too similar or inconsistent.
    """
    _check_pose_diversity([sample.base_from_holder for sample in samples])
    camera_matrix = intrinsics.matrix
    camera_from_boards = [
        _estimate_board_pose(sample.corners, camera_matrix, square_size_m) for sample in samples
    ]
    # With the arm's poses inverted, OpenCV's eye-in-hand solver gives the eye-to-hand solution.
    holder_from_bases = [np.linalg.inv(sample.base_from_holder) for sample in samples]
    rotation, position = cv2.calibrateHandEye(
        [pose[:3, :3] for pose in holder_from_bases],
        [pose[:3, 3] for pose in holder_from_bases],
        [pose[:3, :3] for pose in camera_from_boards],
        [pose[:3, 3] for pose in camera_from_boards],
        method=cv2.CALIB_HAND_EYE_PARK,
    )
    if not np.isfinite(rotation).all() or np.linalg.det(rotation) < 0:
        raise PegboardError("The views contradict each other. Fix the board, and start again.")
    initial_base_from_camera = make_pose(position.ravel(), Rotation.from_matrix(rotation))
    initial_holder_from_board = (
        holder_from_bases[0] @ initial_base_from_camera @ camera_from_boards[0]
    )

    def compute_reprojection_errors(parameters: np.ndarray) -> list[np.ndarray]:
        """`parameters` has the camera's pose delta (6), the board's (6) and its log scales (2)."""
        camera_from_base = np.linalg.inv(apply_pose_delta(initial_base_from_camera, parameters[:6]))
        holder_from_board = apply_pose_delta(initial_holder_from_board, parameters[6:12])
        square_sizes = square_size_m * np.exp([*parameters[12:], 0])
        errors = []
        for sample in samples:
            pose = camera_from_base @ sample.base_from_holder @ holder_from_board
            points = sample.corners.board_points * square_sizes @ pose[:3, :3].T + pose[:3, 3]
            projected = points @ camera_matrix.T
            errors.append(projected[:, :2] / projected[:, 2:] - sample.corners.pixels)
        return errors

    fit = scipy.optimize.least_squares(
        lambda parameters: np.concatenate(compute_reprojection_errors(parameters)).ravel(),
        np.zeros(14),
    )
    # A sample's corners share errors, such as the arm's, so they count as three independent points.
    inflation = np.mean([len(sample.corners.pixels) for sample in samples]) / 3
    variances = np.diag(np.linalg.pinv(fit.jac.T @ fit.jac)) * np.mean(fit.fun**2) * inflation
    return HandEyeSolution(
        base_from_camera=apply_pose_delta(initial_base_from_camera, fit.x[:6]),
        residuals=[
            float(np.sqrt((errors**2).sum(1).mean()))
            for errors in compute_reprojection_errors(fit.x)
        ],
        standard_errors=(float(np.sqrt(variances[:3].sum())), float(np.sqrt(variances[3:6].sum()))),
        estimated_square_size_m=float(square_size_m * np.exp(fit.x[12:].mean())),
        entered_square_size_m=square_size_m,
    )


def _check_pose_diversity(poses: list[np.ndarray]) -> None:
    """Raise unless the poses rotate about two axes and translate along two directions."""
    if len(poses) < MIN_SAMPLE_COUNT:
        raise PegboardError(f"Take {MIN_SAMPLE_COUNT - len(poses)} more views, each at a new pose.")
    deltas = np.array([compute_pose_error(pose, poses[0]) for pose in poses])
    translation_std, rotation_std = (
        np.sqrt(abs(np.linalg.eigvalsh(np.cov(vectors.T))[1])) for vectors in np.hsplit(deltas, 2)
    )
    if rotation_std < _MIN_ROTATION_STD_RAD:
        raise PegboardError(
            "The hand rotates about one axis at most in these views, which leaves the camera's "
            "position undetermined. Add views that are rotated by 15° about other axes."
        )
    if translation_std < _MIN_TRANSLATION_STD_M:
        raise PegboardError("The views lie along one line. Add some 40 mm away from it.")


def _estimate_board_pose(
    corners: BoardCorners, camera_matrix: np.ndarray, square_size_m: float
) -> np.ndarray:
    """Return `camera_from_board`, shape (4, 4)."""
    object_points = corners.board_points * square_size_m
    _, rotation_vector, position = cv2.solvePnP(
        object_points, corners.pixels, camera_matrix, None, flags=cv2.SOLVEPNP_SQPNP
    )
    return make_pose(position.ravel(), Rotation.from_rotvec(rotation_vector.ravel()))
