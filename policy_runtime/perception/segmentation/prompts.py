"""Segmentation prompts: clicks and boxes, in image pixels."""

from dataclasses import dataclass

import numpy as np

from policy_runtime.errors import PegboardError

MAX_CLICK_COUNT = 64


@dataclass(frozen=True)
class Click:
    """A pixel that the mask must include or, if `include` is False, exclude."""

    x: float
    y: float
    include: bool = True

    @property
    def pixel(self) -> tuple[int, int]:
        """The click's (row, column), as an index into a mask."""
        return int(self.y), int(self.x)


@dataclass(frozen=True)
class SegmentationPrompt:
    """The clicks and the optional box that select one part."""

    points: tuple[Click, ...] = ()
    box: tuple[float, float, float, float] | None = None
    """Two opposite corners: (x0, y0, x1, y1)."""

    def find_violated_clicks(self, mask: np.ndarray) -> list[Click]:
        return [click for click in self.points if mask[click.pixel] != click.include]

    def validate(self, width: int, height: int) -> None:
        """Raise PegboardError if the prompt cannot select anything in an image of this size."""
        if len(self.points) > MAX_CLICK_COUNT:
            raise PegboardError(
                f"A mask takes at most {MAX_CLICK_COUNT} clicks. Clear them and start from a box."
            )
        for click in self.points:
            if not (0 <= click.x < width and 0 <= click.y < height):
                raise PegboardError(
                    f"The click at ({click.x:g}, {click.y:g}) is outside the {width}×{height} "
                    f"image. Click on the part: x from 0 to {width - 1}, y from 0 to {height - 1}."
                )
        if self.box is not None:
            x0, y0, x1, y1 = self.box
            is_inside_image = all(0 <= x <= width for x in (x0, x1)) and all(
                0 <= y <= height for y in (y0, y1)
            )
            if not is_inside_image or abs(x1 - x0) < 1 or abs(y1 - y0) < 1:
                raise PegboardError(
                    f"The box ({x0:g}, {y0:g}, {x1:g}, {y1:g}) is empty or leaves the "
                    f"{width}×{height} image. Drag a box around the part."
                )
        elif not any(click.include for click in self.points):
            raise PegboardError("Nothing is selected. Click on the part, or drag a box around it.")
