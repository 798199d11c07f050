"""Sensor data and motion as Foxglove's protobuf messages, which third-party viewers can display."""

from typing import Any

import numpy as np
from foxglove_schemas_protobuf.CameraCalibration_pb2 import CameraCalibration
from foxglove_schemas_protobuf.CompressedImage_pb2 import CompressedImage
from foxglove_schemas_protobuf.FrameTransform_pb2 import FrameTransform
from foxglove_schemas_protobuf.Log_pb2 import Log
from foxglove_schemas_protobuf.PackedElementField_pb2 import PackedElementField
from foxglove_schemas_protobuf.PointCloud_pb2 import PointCloud
from foxglove_schemas_protobuf.PoseInFrame_pb2 import PoseInFrame
from foxglove_schemas_protobuf.RawImage_pb2 import RawImage
from foxglove_schemas_protobuf.Vector3_pb2 import Vector3
from scipy.spatial.transform import Rotation

from policy_runtime.devices import FINGER_NAMES
from policy_runtime.perception.clouds import compute_masked_cloud
from policy_runtime.recording import schema
from policy_runtime.telemetry.sensor_frame import SensorFrame
from policy_runtime.utils.images import decode_jpeg, encode_jpeg

MessagesByTopic = dict[str, Any]
_MAX_CLOUD_POINT_COUNT = 1024
_XYZ_FIELDS = [
    PackedElementField(name=name, offset=4 * index, type=PackedElementField.FLOAT32)
    for index, name in enumerate("xyz")
]


def encode_image_messages(sensor_frame: SensorFrame) -> MessagesByTopic:
    """Return the large messages: the colour, depth, mask and tactile images, and the clouds."""
    frame = sensor_frame.camera_frame
    # Zero means no reading. It also replaces a depth that is too large for 16 bits.
    depth_mm = np.where((frame.depth > 0) & (frame.depth < 65), frame.depth * 1e3 + 0.5, 0)
    messages = {
        schema.CAMERA_TOPIC: _encode_jpeg_image("camera", frame.rgb),
        schema.DEPTH_TOPIC: _encode_raw_image("16UC1", depth_mm.astype("<u2")),
    }
    for mask_topic, cloud_topic, mask in zip(
        schema.MASK_TOPICS, schema.CLOUD_TOPICS, sensor_frame.masks, strict=True
    ):
        pixels = np.zeros(frame.depth.shape, bool) if mask is None else mask
        messages[mask_topic] = _encode_raw_image("mono8", pixels * np.uint8(255))
        messages[cloud_topic] = PointCloud(
            frame_id="base",
            pose=_encode_pose(np.eye(4)),
            point_stride=12,
            fields=_XYZ_FIELDS,
            data=compute_masked_cloud(frame, mask, _MAX_CLOUD_POINT_COUNT).astype("<f4").tobytes(),
        )
    for topic, finger_name, image in zip(
        schema.TACTILE_TOPICS, FINGER_NAMES, sensor_frame.tactile_images, strict=True
    ):
        messages[topic] = _encode_jpeg_image(finger_name, image)
    return messages


def encode_motion_messages(sensor_frame: SensorFrame, twist: np.ndarray) -> MessagesByTopic:
    """Return the small messages: the EE's pose and `twist`, and the camera's calibration."""
    camera_pose = _encode_pose(sensor_frame.camera_frame.base_from_camera)
    intrinsics = sensor_frame.camera_frame.intrinsics
    projection = np.hstack([intrinsics.matrix, np.zeros((3, 1))])
    ee_pose = _encode_pose(sensor_frame.base_from_ee)
    return {
        schema.POSE_TOPIC: PoseInFrame(frame_id="base", pose=ee_pose),
        schema.LINEAR_VELOCITY_TOPIC: Vector3(**dict(zip("xyz", twist[:3], strict=True))),
        schema.ANGULAR_VELOCITY_TOPIC: Vector3(**dict(zip("xyz", twist[3:], strict=True))),
        schema.TRANSFORM_TOPIC: FrameTransform(
            parent_frame_id="base",
            child_frame_id="camera",
            translation=camera_pose["position"],
            rotation=camera_pose["orientation"],
        ),
        schema.CALIBRATION_TOPIC: CameraCalibration(
            frame_id="camera",
            width=intrinsics.width,
            height=intrinsics.height,
            K=intrinsics.matrix.ravel(),
            R=np.eye(3).ravel(),
            P=projection.ravel(),
        ),
    }


def encode_log_messages(event: schema.EventRecord) -> MessagesByTopic:
    level = Log.ERROR if event.kind == "fault" else Log.INFO
    return {schema.LOG_TOPIC: Log(level=level, name=event.kind, message=event.detail or event.kind)}


def decode_rgb(data: bytes) -> np.ndarray:
    """Return the (height, width, 3) uint8 image of a camera or tactile message."""
    return decode_jpeg(CompressedImage.FromString(data).data)


def decode_depth(data: bytes) -> np.ndarray:
    """Return a depth image in metres, with zero where there is no reading."""
    return _decode_raw_image(data, "<u2") * np.float32(1e-3)


def decode_mask(data: bytes) -> np.ndarray | None:
    """Return a mask, or None if the part was not tracked."""
    mask = _decode_raw_image(data, "u1") > 0
    return mask if mask.any() else None


def _encode_jpeg_image(frame_id: str, rgb: np.ndarray) -> CompressedImage:
    return CompressedImage(frame_id=frame_id, format="jpeg", data=encode_jpeg(rgb, quality=85))


def _encode_raw_image(encoding: str, pixels: np.ndarray) -> RawImage:
    height, width = pixels.shape
    return RawImage(
        frame_id="camera",
        width=width,
        height=height,
        encoding=encoding,
        step=width * pixels.itemsize,
        data=pixels.tobytes(),
    )


def _decode_raw_image(data: bytes, dtype: str) -> np.ndarray:
    message = RawImage.FromString(data)
    return np.frombuffer(message.data, dtype).reshape(message.height, message.width)


def _encode_pose(matrix: np.ndarray) -> Any:
    xyzw = Rotation.from_matrix(matrix[:3, :3]).as_quat()
    return {
        "position": dict(zip("xyz", matrix[:3, 3], strict=True)),
        "orientation": dict(zip("xyzw", xyzw, strict=True)),
    }
