"""Mask tracking with SAM 2.1's video model. It needs a GPU to run at the camera's frame rate."""

from typing import Any

import cv2
import numpy as np
import torch
from transformers import Sam2VideoInferenceSession, Sam2VideoModel

from policy_runtime.devices import CameraFrame
from policy_runtime.perception.clouds import compute_masked_cloud
from policy_runtime.perception.segmentation.model_files import resolve_model_path
from policy_runtime.perception.segmentation.sam_networks import (
    build_sam2_input,
    check_sam2_directory,
)
from policy_runtime.perception.tracking.interface import MAX_SOCKET_DISPLACEMENT_M, TrackingResult
from policy_runtime.perception.tracking.mask_checks import check_masks
from policy_runtime.utils.compute_device import autocast_bfloat16, get_default_device

_CENTRE_SAMPLE_COUNT = 500


class Sam2VideoTracker:
    """A `Tracker` that retains only the frames that the model attends to.

    Those are the annotated frame and the latest `retained_frame_count` frames.
    """

    def __init__(self, model: str) -> None:
        model_directory = resolve_model_path(model)
        check_sam2_directory(model_directory)
        self._device = get_default_device()
        self._model: Any = Sam2VideoModel.from_pretrained(model_directory)
        self._model.to(self._device).eval()
        config: Any = self._model.config
        self._input_size: int = config.image_size
        self.retained_frame_count: int = max(
            config.num_maskmem, config.max_object_pointers_in_encoder
        )

    def start(
        self,
        frame: CameraFrame,
        base_from_ee: np.ndarray,
        object_mask: np.ndarray,
        socket_mask: np.ndarray,
    ) -> None:
        check_masks(frame, object_mask, socket_mask)
        self.session: Any = Sam2VideoInferenceSession(
            inference_device=self._device,
            inference_state_device=self._device,
            video_storage_device=self._device,
            dtype=torch.float32,
        )
        input_shape = self._input_size, self._input_size
        for part_id, mask in enumerate((object_mask, socket_mask)):
            resized_mask = cv2.resize(mask.astype(np.float32), input_shape) > 0.5
            part_index = self.session.obj_id_to_idx(part_id)
            self.session.add_mask_inputs(part_index, 0, torch.from_numpy(resized_mask)[None, None])
            self.session.obj_with_new_inputs.append(part_id)
        self._next_frame_index = 0
        self._socket_centre = _compute_centre(frame, socket_mask)
        self.update(frame, base_from_ee)

    @torch.inference_mode()
    def update(
        self, frame: CameraFrame, base_from_ee: np.ndarray
    ) -> tuple[TrackingResult, TrackingResult]:
        pixels = build_sam2_input(frame.rgb, self._input_size, self._device)
        with autocast_bfloat16(self._device):
            output = self._model(self.session, frame_idx=self._next_frame_index, frame=pixels)
        self._evict_frame(self._next_frame_index - self.retained_frame_count)
        self._next_frame_index += 1

        height, width = frame.depth.shape
        coarse_logits = output.pred_masks[:, 0].float().cpu().numpy()
        logits = np.stack([cv2.resize(image, (width, height)) for image in coarse_logits])
        masks = (logits > 0) & (logits > logits[::-1])
        confidences = output.object_score_logits.float().sigmoid().flatten().tolist()
        lost_result = TrackingResult.create_lost(frame)
        object_result, socket_result = (
            TrackingResult(mask, confidence, False) if mask.any() else lost_result
            for mask, confidence in zip(masks, confidences, strict=True)
        )
        centre = _compute_centre(frame, socket_result.mask)
        # Negated, so that a NaN centre also counts as lost.
        if not np.linalg.norm(centre - self._socket_centre) <= MAX_SOCKET_DISPLACEMENT_M:
            return object_result, lost_result
        self._socket_centre = centre
        return object_result, socket_result

    def _evict_frame(self, frame_index: int) -> None:
        """Drop all images and one frame's outputs. The session would otherwise grow without end."""
        self.session.processed_frames.clear()
        for part_index, outputs in self.session.output_dict_per_obj.items():
            outputs["non_cond_frame_outputs"].pop(frame_index, None)
            self.session.frames_tracked_per_obj[part_index].pop(frame_index, None)


def _compute_centre(frame: CameraFrame, mask: np.ndarray) -> np.ndarray:
    """Return the median of the masked points in the base frame; NaN if none has a depth."""
    points = compute_masked_cloud(frame, mask, _CENTRE_SAMPLE_COUNT)
    return np.median(points, axis=0) if len(points) else np.full(3, np.nan)
