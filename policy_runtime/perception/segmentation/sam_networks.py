"""SAM 2.1 and the original SAM, as implementations of `SegmentationNetwork`."""

import json
import pickle
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from transformers import Sam2Config, Sam2Model
from transformers.utils.logging import disable_progress_bar

from policy_runtime.errors import PegboardError
from policy_runtime.utils.compute_device import autocast_bfloat16, get_default_device

_IMAGENET_MEAN = np.array([123.675, 116.28, 103.53], np.float32)
_IMAGENET_STD = np.array([58.395, 57.12, 57.375], np.float32)
_CPU_INPUT_SIZE_PX = 640
"""SAM 2.1 was trained at 1024 px, which takes four times as long. At 512, masks are worse."""
_SAM_VARIANT_BY_EMBEDDING_WIDTH = {768: "vit_b", 1024: "vit_l", 1280: "vit_h"}

# The progress bar for loading would overwrite the link that the server prints.
disable_progress_bar()


def build_sam2_input(rgb: np.ndarray, size: int, device: torch.device) -> torch.Tensor:
    """Return `rgb` as (1, 3, size, size), stretched and normalised as in SAM 2's training."""
    is_downscaling = min(rgb.shape[:2]) > size
    square = cv2.resize(
        rgb, (size, size), interpolation=cv2.INTER_AREA if is_downscaling else cv2.INTER_LINEAR
    )
    pixels = torch.from_numpy((square - _IMAGENET_MEAN) / _IMAGENET_STD)
    return pixels.permute(2, 0, 1)[None].to(device)


def check_sam2_directory(directory: Path) -> None:
    """Raise PegboardError unless `directory` holds a SAM 2 model."""
    config = json.loads((directory / "config.json").read_bytes()) if directory.is_dir() else {}
    if config.get("model_type") not in ("sam2", "sam2_video"):
        raise PegboardError(
            f"{directory} is not a SAM 2 model. Use one such as facebook/sam2.1-hiera-tiny. The "
            "original SAM loads from its official .pth checkpoint, and cannot track video."
        )


class Sam2Network:
    """SAM 2.1 for single images. Its input is the image stretched to a square."""

    def __init__(self, directory: Path) -> None:
        check_sam2_directory(directory)
        self._device = get_default_device()
        stored_config = json.loads((directory / "config.json").read_bytes())
        config: Any = Sam2Config(
            vision_config=stored_config["vision_config"],
            prompt_encoder_config=stored_config["prompt_encoder_config"],
            mask_decoder_config=stored_config["mask_decoder_config"],
        )
        if self._device.type == "cpu":
            config.prompt_encoder_config.image_size = _CPU_INPUT_SIZE_PX
            config.vision_config.backbone_feature_sizes = [
                [_CPU_INPUT_SIZE_PX // stride] * 2 for stride in (4, 8, 16)
            ]
        self._input_size: int = config.prompt_encoder_config.image_size
        self._model: Any = Sam2Model.from_pretrained(directory, config=config)
        self._model.to(self._device).eval()

    def get_resized_size(self, width: int, height: int) -> tuple[int, int]:
        return self._input_size, self._input_size

    @torch.inference_mode()
    def encode_image(self, rgb: np.ndarray) -> list[torch.Tensor]:
        with autocast_bfloat16(self._device):
            features = self._model.get_image_embeddings(
                build_sam2_input(rgb, self._input_size, self._device)
            )
        return [level.float().contiguous() for level in features]

    @torch.inference_mode()
    def decode_masks(
        self, embedding: Any, points: np.ndarray, labels: np.ndarray, box: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        prompt = {}
        if len(points):
            prompt["input_points"] = torch.tensor(points, device=self._device)[None, None]
            prompt["input_labels"] = torch.tensor(labels, device=self._device)[None, None]
        if box is not None:
            prompt["input_boxes"] = torch.tensor(box, device=self._device).view(1, 1, 4)
        output = self._model(image_embeddings=embedding, multimask_output=True, **prompt)
        return output.pred_masks[0, 0].cpu().numpy(), output.iou_scores[0, 0].cpu().numpy()


class SamNetwork:
    """The original SAM. Its input is the image resized to 1024 px at most, and padded square."""

    def __init__(self, checkpoint: Path) -> None:
        from segment_anything import sam_model_registry
        from segment_anything.utils.transforms import ResizeLongestSide

        self._device = get_default_device()
        try:
            # The library's own loader would unpickle, and so run, arbitrary code.
            weights = torch.load(checkpoint, map_location="cpu", weights_only=True)
            variant = _SAM_VARIANT_BY_EMBEDDING_WIDTH[weights["image_encoder.pos_embed"].shape[-1]]
            self._model = sam_model_registry[variant]()
            self._model.load_state_dict(weights)
        except (pickle.UnpicklingError, EOFError, RuntimeError, LookupError, TypeError) as error:
            raise PegboardError(
                f"{checkpoint} does not hold the plain weights of SAM ViT-B, ViT-L or ViT-H. "
                "Download an official checkpoint again. For SAM 2.1, give a hub name or a "
                "directory."
            ) from error
        self._model.to(self._device).eval()
        self._transform = ResizeLongestSide(self._model.image_encoder.img_size)

    def get_resized_size(self, width: int, height: int) -> tuple[int, int]:
        transform = self._transform
        return transform.get_preprocess_shape(height, width, transform.target_length)[::-1]

    @torch.inference_mode()
    def encode_image(self, rgb: np.ndarray) -> tuple[torch.Tensor, torch.Size]:
        """Return the features, and the resized image's (height, width) before padding."""
        resized = torch.from_numpy(self._transform.apply_image(rgb)).to(self._device)
        padded = self._model.preprocess(resized.permute(2, 0, 1)[None])
        with autocast_bfloat16(self._device):
            return self._model.image_encoder(padded).float(), resized.shape[:2]

    @torch.inference_mode()
    def decode_masks(
        self, embedding: Any, points: np.ndarray, labels: np.ndarray, box: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        features, resized_shape = embedding
        clicks = tuple(torch.tensor(array, device=self._device)[None] for array in (points, labels))
        sparse_embeddings, dense_embeddings = self._model.prompt_encoder(
            points=clicks if len(points) else None,
            boxes=None if box is None else torch.tensor(box, device=self._device).view(1, 4),
            masks=None,
        )
        logits, scores = self._model.mask_decoder(
            image_embeddings=features,
            image_pe=self._model.prompt_encoder.get_dense_pe(),
            sparse_prompt_embeddings=sparse_embeddings,
            dense_prompt_embeddings=dense_embeddings,
            multimask_output=True,
        )
        unpadded_logits = self._model.postprocess_masks(logits, resized_shape, resized_shape)
        return unpadded_logits[0].cpu().numpy(), scores[0].cpu().numpy()
