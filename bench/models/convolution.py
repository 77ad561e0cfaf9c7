"""ResNet's basic block."""

from torch import Tensor, nn

INPUT_SHAPE = (4, 64, 56, 56)


def _normalized_convolution(channels: int) -> nn.Module:
    norm = nn.BatchNorm2d(channels)
    for values in norm.weight, norm.bias, norm.running_mean, norm.running_var:
        nn.init.uniform_(values, 0.5, 1.5)
    return nn.Sequential(nn.Conv2d(channels, channels, 3, padding=1, bias=False), norm)


class Block(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = _normalized_convolution(channels)
        self.second = _normalized_convolution(channels)

    def forward(self, x: Tensor) -> Tensor:
        return (x + self.second(self.first(x).relu())).relu()


def build(channels: int = 64) -> nn.Module:
    return Block(channels)
