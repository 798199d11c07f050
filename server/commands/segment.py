"""`pegboard segment`: compute a part's mask and metric point cloud from image files."""

from dataclasses import dataclass
from pathlib import Path

import tyro

from policy_runtime.errors import PegboardError
from policy_runtime.perception.segmentation.model_files import DEFAULT_SAM_MODEL
from policy_runtime.perception.segmentation.prompts import Click, SegmentationPrompt


@dataclass(frozen=True, kw_only=True)
class Segment:
    rgb: Path
    """A PNG, JPEG or TIFF image, a .npy array, or a .npz with an array named rgb."""
    click: tyro.conf.UseAppendAction[tuple[str, ...]] = ()
    """X,Y of a pixel on the part, from the top left. May be repeated."""
    exclude: tyro.conf.UseAppendAction[tuple[str, ...]] = ()
    """X,Y of a pixel that is not on the part. May be repeated."""
    out: Path
    """The output directory."""
    depth: Path | None = None
    """Depth aligned to the image: 16-bit PNG or TIFF, .npy, or a .npz with an array named depth."""
    camera_info: Path | None = None
    """A calibration file from ROS, OpenCV, Kalibr, Open3D or COLMAP. Needed with depth."""
    depth_scale: float | None = None
    """Metres per depth unit, 0.001 for millimetres. Floats are taken as metres without it."""
    model: str = DEFAULT_SAM_MODEL
    """SAM 2.1, by hub name or directory, or an official SAM .pth checkpoint."""

    def run(self) -> None:
        import trimesh
        from PIL import Image

        from policy_runtime.ipc.worker import suspend_gc
        from policy_runtime.perception import image_files as files
        from policy_runtime.perception.calibration_files import read_camera_info
        from policy_runtime.perception.clouds import back_project_mask
        from policy_runtime.perception.segmentation.segmenter import load_segmenter

        # All inputs are validated before the model is loaded, which takes seconds.
        prompt = self._build_prompt()
        rgb = files.read_rgb(self.rgb)
        prompt.validate(rgb.shape[1], rgb.shape[0])
        if self.depth and self.camera_info:
            depth = files.read_depth(self.depth, self.depth_scale)
            intrinsics = read_camera_info(self.camera_info, (rgb.shape[1], rgb.shape[0]))
            files.check_image_sizes(rgb, depth, intrinsics)
        elif self.depth or self.camera_info or self.depth_scale is not None:
            raise PegboardError(
                "A cloud needs both --depth and --camera-info. Give both, or for a mask alone "
                "give neither, and no --depth-scale."
            )

        with suspend_gc():
            segmenter = load_segmenter(self.model)
        segmenter.set_image(rgb)
        mask = segmenter.predict_masks(prompt)[0].mask
        cloud = back_project_mask(depth, mask, intrinsics) if self.depth else None
        if cloud is not None and not len(cloud):
            raise PegboardError(
                "The camera measured no depth on the clicked part, so there is no cloud. "
                "It may be too near, shiny or dark: record it again, or click another part."
            )
        mask_path, cloud_path = self.out / "mask.png", self.out / "cloud.ply"
        try:
            self.out.mkdir(parents=True, exist_ok=True)
            Image.fromarray(mask).convert("L").save(mask_path)
            print(f"{mask_path}: {mask.sum()} pixels")
            # An earlier run's cloud must not be left beside a new mask.
            cloud_path.unlink(missing_ok=True)
            if cloud is not None:
                trimesh.PointCloud(cloud).export(cloud_path)
                print(f"{cloud_path}: {len(cloud)} points, in metres in the camera's frame")
        except OSError as error:
            raise PegboardError(
                f"Cannot write to {self.out}: {error.strerror}. Give --out another directory."
            ) from error

    def _build_prompt(self) -> SegmentationPrompt:
        if not self.click:
            raise PegboardError("Say which part to segment with --click X,Y.")
        included = (_parse_click(text, include=True) for text in self.click)
        excluded = (_parse_click(text, include=False) for text in self.exclude)
        return SegmentationPrompt((*included, *excluded))


def _parse_click(text: str, include: bool) -> Click:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise PegboardError(
            f"{text!r} is not a pixel. Write it as X,Y, for example 320,240."
        ) from None
    return Click(x, y, include)
