"""Three linear layers, with 100 MB of weights."""

from torch import nn

INPUT_SHAPE = (64, 1024)


def build(width: int = 1024) -> nn.Module:
    return nn.Sequential(
        nn.Linear(width, 4 * width),
        nn.ReLU(),
        nn.Linear(4 * width, 4 * width),
        nn.ReLU(),
        nn.Linear(4 * width, width),
    )
