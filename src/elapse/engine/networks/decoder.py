"""The AIM decoder (equation 7): how a head crop changes at age code c.

Unlike the paper's, it also sees skip features, and it gives an edit rather than a picture, so
that the edit can be applied to the photo at the photo's own resolution.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from elapse.engine.faces.crops import HEAD_SIZE
from elapse.engine.networks.age_code import PHASES, age_code, age_phase
from elapse.engine.networks.layers import doubled
from elapse.engine.networks.records import CODE_SIZE

WIDTHS = (32, 64, 128, 160)
# Detail finer than this, in head-crop pixels, is what the detail gain acts on.
DETAIL_SIGMA = 1.0
_STYLE = 128
# Edits fade out toward an oval around the head, as shares of the crop.
_OVAL_WIDTH, _FEATHER = 0.85, 0.2
Window = tuple[slice, slice]
WHOLE_HEAD: Window = (slice(0, HEAD_SIZE), slice(0, HEAD_SIZE))


class Edit(NamedTuple):
    colour: Tensor
    """Added to the picture. The attention mask is already applied, as it is to `detail_gain`."""
    detail_gain: Tensor
    flow: Tensor
    """From each new pixel to where it comes from, in head-crop pixels."""
    attention: Tensor


class _Modulated(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Conv2d(width, width, 3, 1, 1), nn.Conv2d(width, width, 3, 1, 1)
        self.style = nn.Linear(_STYLE, 2 * width)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        gain, bias = self.style(style).to(x.dtype)[..., None, None].chunk(2, 1)
        hidden = functional.leaky_relu(torch.addcmul(bias, self.first(x), 1 + gain), 0.2)
        return functional.leaky_relu(x + self.second(hidden), 0.2)


class Decoder(nn.Module):
    feather: Tensor

    def __init__(self, attends: bool = True) -> None:
        super().__init__()
        self.attends = attends
        steps = list(zip((3, *WIDTHS), WIDTHS, strict=False))
        self.down = nn.ModuleList(nn.Conv2d(a, b, 4, 2, 1) for a, b in steps)
        self.place = nn.Parameter(torch.zeros(1, WIDTHS[2], HEAD_SIZE // 8, HEAD_SIZE // 8))
        self.identity = nn.Linear(CODE_SIZE, 16)
        self.style = nn.Sequential(
            nn.Linear(2 * PHASES + 17, _STYLE), nn.SiLU(), nn.Linear(_STYLE, _STYLE), nn.SiLU()
        )
        self.blocks = nn.ModuleList(map(_Modulated, WIDTHS))
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in steps[1:])
        self.to_flow = nn.Conv2d(WIDTHS[2], 2, 3, 1, 1)
        self.to_masks = nn.Conv2d(WIDTHS[0], 2, 1)
        self.to_colour = nn.Conv2d(WIDTHS[0], 12, 3, 1, 1)
        for layer in (*self.down, self.style[0], self.style[2]):
            nn.init.kaiming_normal_(layer.get_parameter("weight"), 0.2)
        for layer in (self.to_flow, self.to_colour):
            for parameter in layer.parameters():
                nn.init.zeros_(parameter)
        offsets = (torch.arange(HEAD_SIZE) + 0.5) / (HEAD_SIZE / 2) - 1
        inward = (1 - torch.hypot(offsets / _OVAL_WIDTH, offsets[:, None])) / _FEATHER
        self.register_buffer(
            "feather", 0.5 - 0.5 * (inward.clamp(0, 1) * torch.pi).cos(), persistent=False
        )

    def skip_features(self, heads: Tensor, window: Window = WHOLE_HEAD) -> list[Tensor]:
        """The part that depends on the face alone, computed once for all ages."""
        maps = [heads]
        for level, layer in enumerate(self.down):
            x = layer(maps[-1])
            if level == 2:
                rows, columns = (slice(side.start // 8, side.stop // 8) for side in window)
                x = x + self.place[..., rows, columns].to(x.dtype)
            maps.append(functional.leaky_relu(x, 0.2))
        return maps[1:]

    def forward(
        self,
        skips: list[Tensor],
        codes: Tensor,
        source_ages: Tensor,
        target_ages: Tensor,
        sexes: Tensor,
        window: Window = WHOLE_HEAD,
    ) -> Edit:
        """`sexes` is -1 for female, 1 for male, and 0 where the user has not said."""
        target = age_code(target_ages)
        conditions = [
            target + 1,
            target - age_code(source_ages),
            self.identity(codes),
            sexes[:, None],
        ]
        style = self.style(torch.cat(conditions, 1))
        x = self.blocks[3](skips[3], style)
        for level in (2, 1, 0):
            x = self.blocks[level](skips[level] + doubled(self.narrow[level](x)), style)
            if level == 2:
                flow = functional.avg_pool2d(
                    self.to_flow(x).float(), 3, 1, 1, count_include_pad=False
                )
        # No change at all at the face's own age, and none beyond the head, by construction.
        distance = (age_phase(target_ages) - age_phase(source_ages)).abs()
        reach = (1.3 * distance).tanh()[:, None, None, None] * self.feather[window]
        masks = functional.interpolate(self.to_masks(x).float(), scale_factor=2.0, mode="bilinear")
        attention = masks[:, :1].sigmoid() * reach if self.attends else reach
        # A light blur removes the checkerboard that pixel shuffling leaves.
        colour = _softened(functional.pixel_shuffle(self.to_colour(x).float(), 2))
        flow = 6 * functional.interpolate(flow, scale_factor=8.0, mode="bilinear") * reach
        return Edit(
            attention * 2 * colour.tanh(), -attention * masks[:, 1:].sigmoid(), flow, attention
        )


def _softened(x: Tensor) -> Tensor:
    x = functional.pad(x.contiguous(), (0, 1, 0, 1), "replicate")
    x = x[..., 1:, :] + x[..., :-1, :]
    return (x[..., 1:] + x[..., :-1]) / 4
