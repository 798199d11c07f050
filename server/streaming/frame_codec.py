"""The stream's binary message: a length, a JSON header and a payload. See docs/api.md."""

import struct
import time
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from policy_runtime.devices import Intrinsics
from policy_runtime.perception.clouds import back_project_mask, compute_masked_cloud
from policy_runtime.telemetry.sensor_frame import SensorFrame, ViewMode
from policy_runtime.utils.images import convert_tactile_to_grey, encode_jpeg, encode_png
from server.messages.stream import Camera, FrameHeader, Span
from server.streaming.mask_codec import encode_mask

Quality = Literal["high", "low"]
HEADER_LENGTH = struct.Struct("<I")
"""The first field of a message: the header's length in bytes."""


@dataclass(frozen=True)
class QualitySettings:
    """How images and point clouds are reduced for one stream quality."""

    downscale_factor: int
    jpeg_quality: int
    max_point_count: int


QUALITY_SETTINGS = {"high": QualitySettings(1, 80, 1024), "low": QualitySettings(2, 50, 128)}


def encode_frame(
    sensor_frame: SensorFrame, sequence: int, view_mode: ViewMode, quality: Quality
) -> bytes | None:
    """Return the binary message, or None for the policy view of a frame without policy inputs."""
    if sensor_frame.is_blinded:
        # The policy view identifies a policy by its input modalities and its point count.
        view_mode = "raw"
    settings, camera_frame = QUALITY_SETTINGS[quality], sensor_frame.camera_frame
    if view_mode == "raw":
        clouds = [
            compute_masked_cloud(camera_frame, mask, settings.max_point_count)
            for mask in sensor_frame.masks
        ]
        tactile_images = [_encode_image(image, settings) for image in sensor_frame.tactile_images]
    elif inputs := sensor_frame.policy_inputs:
        clouds = list(inputs.clouds)
        tactile_images = [encode_png(image) for image in convert_tactile_to_grey(inputs.tactile)]
    else:
        return None

    # The clouds come first, and the header is padded, so that their floats are 4-byte aligned.
    segments = [
        *(cloud.astype("<f4").tobytes() for cloud in clouds),
        _encode_image(camera_frame.rgb, settings),
        *tactile_images,
    ]
    spans, offset = [], 0
    for segment in segments:
        spans.append(Span(offset=offset, length=len(segment)))
        offset += len(segment)
    masks = [None if mask is None else encode_mask(mask) for mask in sensor_frame.masks]
    header = FrameHeader(
        sequence=sequence,
        captured=time.time() - (time.monotonic() - camera_frame.time),
        view=view_mode,
        quality=quality,
        camera=Camera(
            **vars(camera_frame.intrinsics), base_from_camera=camera_frame.base_from_camera.tolist()
        ),
        base_from_ee=sensor_frame.base_from_ee.tolist(),
        object_mask=masks[0],
        socket_mask=masks[1],
        object_cloud=spans[0],
        socket_cloud=spans[1],
        image=spans[2],
        tactile=spans[3:],
    )
    header_bytes = header.model_dump_json().encode()
    header_bytes += b" " * (-len(header_bytes) % 4)
    return b"".join([HEADER_LENGTH.pack(len(header_bytes)), header_bytes, *segments])


def decode_frame(message: bytes) -> tuple[FrameHeader, bytes]:
    """Return the header, and the payload that its spans refer to."""
    header_end = HEADER_LENGTH.size + HEADER_LENGTH.unpack_from(message)[0]
    header = FrameHeader.model_validate_json(message[HEADER_LENGTH.size : header_end])
    return header, message[header_end:]


def warm_up_frame_encoder() -> None:
    """Load the compiled kernels now. During a trial, that would delay the arm's permit."""
    back_project_mask(np.ones((3, 3)), np.ones((3, 3), bool), Intrinsics(3, 3, 1, 1, 1, 1))


def _encode_image(rgb: np.ndarray, settings: QualitySettings) -> bytes:
    if settings.downscale_factor > 1:
        scale = 1 / settings.downscale_factor
        rgb = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return encode_jpeg(rgb, settings.jpeg_quality)
