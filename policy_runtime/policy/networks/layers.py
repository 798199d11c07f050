"""Layers that several networks share."""

from itertools import pairwise

from torch import nn


def create_mlp(*widths: int, activation: type[nn.Module] = nn.SiLU) -> nn.Sequential:
    """Return linear layers of the given widths, input first, with `activation` between them."""
    layers: list[nn.Module] = []
    for input_width, output_width in pairwise(widths):
        layers += [nn.Linear(input_width, output_width), activation()]
    return nn.Sequential(*layers[:-1])
