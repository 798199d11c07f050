"""The open annotation: a captured camera frame, and the masks that clicks select on it."""

import asyncio
import time
from dataclasses import dataclass, field, replace

import numpy as np

from policy_runtime.errors import PegboardError
from policy_runtime.perception.segmentation.prompts import Click, SegmentationPrompt
from policy_runtime.telemetry.sensor_frame import PART_ROLES, SensorFrame
from policy_runtime.utils.images import encode_jpeg
from server.errors import InvalidInputError, NotFoundError, convert_to_invalid_input
from server.messages.masks import Annotation, Mask, Prompt, Role, Selection
from server.streaming.mask_codec import decode_mask, encode_mask
from server.workers.segmentation_proxy import SegmentationProxy


@dataclass
class _AnnotationDraft:
    annotation: Annotation
    sensor_frame: SensorFrame
    tracked_masks: dict[str, Mask]
    """By role, for the parts that were tracked when the frame was captured."""
    owner_id: str | None
    """The viewer that opened the annotation; None for a script."""
    is_image_encoded: bool = False
    edited_masks: dict[tuple[Role, tuple[Click, ...]], Mask] = field(default_factory=dict)
    """Each tracked mask after each sequence of clicks, so that a click costs one prediction."""


class AnnotationService:
    """Holds at most one annotation, and computes its masks with the segmenter."""

    def __init__(self, segmenter: SegmentationProxy) -> None:
        self._segmenter = segmenter
        self._segmenter_lock = asyncio.Lock()
        self._draft: _AnnotationDraft | None = None
        # A page that outlives a restart must not mistake a new annotation for its old one.
        self._last_annotation_id = int(time.time())

    @property
    def open_annotation_id(self) -> int | None:
        return self._draft.annotation.id if self._draft else None

    @property
    def owner_id(self) -> str | None:
        """The viewer that opened the current annotation."""
        return self._draft.owner_id if self._draft else None

    def open_annotation(self, sensor_frame: SensorFrame, owner_id: str | None) -> Annotation:
        """Replace any open annotation with one that starts from the frame's tracked masks."""
        self._segmenter.restart_if_failed()
        self._last_annotation_id += 1
        height, width = sensor_frame.camera_frame.rgb.shape[:2]
        tracked_masks = {
            role: encode_mask(mask)
            for role, mask in zip(PART_ROLES, sensor_frame.masks, strict=True)
            if mask is not None
        }
        selections = {
            role: Selection(mask=tracked_masks.get(role), edit_tracked=role in tracked_masks)
            for role in PART_ROLES
        }
        annotation = Annotation(
            id=self._last_annotation_id, width=width, height=height, **selections
        )
        self._draft = _AnnotationDraft(annotation, sensor_frame, tracked_masks, owner_id)
        self._encoding_task = asyncio.gather(
            self._encode_image_in_advance(annotation.id), return_exceptions=True
        )
        return annotation

    def get_annotation(self, annotation_id: int) -> Annotation:
        return self._get_draft(annotation_id).annotation

    def render_jpeg(self, annotation_id: int) -> bytes:
        return encode_jpeg(self._get_draft(annotation_id).sensor_frame.camera_frame.rgb, quality=95)

    def discard_annotation(self, annotation_id: int | None) -> None:
        if annotation_id == self.open_annotation_id:
            self._draft = None

    async def select_mask(self, annotation_id: int, role: Role, prompt: Prompt) -> Selection:
        """Replace the prompt of one part, and return its resulting mask."""
        draft = self._get_draft(annotation_id)
        is_edit = _is_tracked_edit(prompt, role, role in draft.tracked_masks)
        model_prompt = _convert_prompt(prompt, draft.annotation, is_edit)
        async with self._segmenter_lock:
            if is_edit:
                clicks = model_prompt.points if model_prompt else ()
                mask = await self._edit_tracked_mask(annotation_id, role, clicks)
                selection = Selection(mask=mask, points=prompt.points, edit_tracked=True)
            elif model_prompt:
                selection = await self._predict_selection(annotation_id, role, prompt, model_prompt)
            else:
                selection = Selection()
            setattr(self.get_annotation(annotation_id), role, selection)
            return selection

    def get_frame_and_masks(self, annotation_id: int) -> tuple[SensorFrame, list[np.ndarray]]:
        """Return the frame, and the boolean (height, width) masks of the object and the socket."""
        draft = self._get_draft(annotation_id)
        masks = []
        for role in PART_ROLES:
            mask = getattr(draft.annotation, role).mask
            if mask is None or not mask.area:
                raise PegboardError(f"The {role} has no mask yet. Click on the {role}.")
            masks.append(decode_mask(mask))
        return draft.sensor_frame, masks

    async def _predict_selection(
        self, annotation_id: int, role: Role, prompt: Prompt, model_prompt: SegmentationPrompt
    ) -> Selection:
        previous: Selection = getattr(self.get_annotation(annotation_id), role)
        candidates = previous.candidates
        if not candidates or (previous.points, previous.box) != (prompt.points, prompt.box):
            await self._encode_image(annotation_id)
            candidates = await self._segmenter.predict_masks(model_prompt)
        index = prompt.candidate or 0
        if index >= len(candidates):
            raise InvalidInputError(f"Choose a candidate from 0 to {len(candidates) - 1}.")
        return Selection(
            mask=candidates[index].mask,
            candidates=candidates,
            candidate=index,
            points=prompt.points,
            box=prompt.box,
        )

    async def _edit_tracked_mask(
        self, annotation_id: int, role: Role, clicks: tuple[Click, ...]
    ) -> Mask:
        draft = self._get_draft(annotation_id)
        mask = draft.tracked_masks[role]
        for click_count in range(1, len(clicks) + 1):
            key = role, clicks[:click_count]
            if key not in draft.edited_masks:
                await self._encode_image(annotation_id)
                draft.edited_masks[key] = await self._segmenter.edit_mask(mask, key[1])
            mask = draft.edited_masks[key]
        return mask

    async def _encode_image_in_advance(self, annotation_id: int) -> None:
        """Encode before the first click. If this fails, that click retries and reports why."""
        async with self._segmenter_lock:
            await self._encode_image(annotation_id)

    async def _encode_image(self, annotation_id: int) -> None:
        await self._segmenter.wait_until_loaded()
        draft = self._get_draft(annotation_id)
        if not draft.is_image_encoded:
            await self._segmenter.encode_image(draft.sensor_frame.camera_frame.rgb)
            draft.is_image_encoded = True

    def _get_draft(self, annotation_id: int) -> _AnnotationDraft:
        if self._draft is None or annotation_id != self.open_annotation_id:
            raise NotFoundError(
                f"Annotation {annotation_id} is not open. Freeze a new frame and click again."
            )
        return self._draft


def _is_tracked_edit(prompt: Prompt, role: Role, is_tracked: bool) -> bool:
    """Return whether `prompt` edits the tracked mask instead of selecting a new one."""
    if prompt.edit_tracked is None:
        only_excludes = bool(prompt.points) and not any(point.include for point in prompt.points)
        return is_tracked and only_excludes and not prompt.box
    if prompt.edit_tracked and not is_tracked:
        raise InvalidInputError(f"The {role} has no tracked mask to edit. Leave edit_tracked out.")
    if prompt.edit_tracked and (prompt.box or prompt.candidate):
        raise InvalidInputError("edit_tracked takes only points, and no box or candidate.")
    return prompt.edit_tracked


def _convert_prompt(
    prompt: Prompt, annotation: Annotation, is_edit: bool
) -> SegmentationPrompt | None:
    """Validate `prompt` against the image and convert it. An empty prompt gives None."""
    if not prompt.points and not prompt.box:
        return None
    box, width, height = prompt.box, annotation.width, annotation.height
    model_prompt = SegmentationPrompt(
        tuple(Click(_clamp(point.x), _clamp(point.y), point.include) for point in prompt.points),
        (_clamp(box.left), _clamp(box.top), _clamp(box.right), _clamp(box.bottom)) if box else None,
    )
    # A tracked mask is already a selection, as a box around the whole image would be.
    validated_prompt = replace(model_prompt, box=(0, 0, width, height)) if is_edit else model_prompt
    with convert_to_invalid_input():
        validated_prompt.validate(width, height)
    return model_prompt


def _clamp(coordinate: float) -> float:
    """Map [-0.5, 0), which is inside the first pixel, to 0."""
    return 0.0 if -0.5 <= coordinate < 0 else coordinate
