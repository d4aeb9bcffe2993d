"""Building blocks. Plain 3x3 convolutions: on CPUs they run far nearer peak than depthwise ones."""

from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval


class Conv(nn.Module):
    """Convolution, batch normalisation and, unless `linear`, ReLU."""

    def __init__(
        self, inputs: int, outputs: int, stride: int = 1, kernel: int = 3, linear: bool = False
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
        self.norm: nn.BatchNorm2d | nn.Identity = nn.BatchNorm2d(outputs)
        self.linear = linear

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(self.conv(x))
        return x if self.linear else x.relu_()

    def fold(self) -> None:
        """Merge the normalisation into the convolution, for inference."""
        if isinstance(self.norm, nn.BatchNorm2d):
            self.conv, self.norm = fuse_conv_bn_eval(self.conv, self.norm), nn.Identity()


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = Conv(width, width)
        self.second = Conv(width, width, linear=True)
        for weight in (p for name, p in self.second.norm.named_parameters() if name == "weight"):
            nn.init.constant_(weight, 0.2)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(x))
        return x + change


def stage(inputs: int, outputs: int, blocks: int) -> nn.Sequential:
    """Halve the resolution, then refine."""
    return nn.Sequential(Conv(inputs, outputs, 2), *(Residual(outputs) for _ in range(blocks)))


class Flatten(nn.Module):
    """Where half precision ends: convolutions may run in it, linear layers do not."""

    def forward(self, x: Tensor) -> Tensor:
        return x.flatten(1).float()


def doubled(x: Tensor) -> Tensor:
    return nn.functional.interpolate(x, scale_factor=2.0)
