import pytest
import torch

from elapse.training import losses
from elapse.training.loop import pace
from elapse.training.optimiser import Optimiser

PICTURE = torch.tensor([[0.0, 1.0], [0.0, 0.0]])


@pytest.mark.parametrize(
    ("loss", "worked"),
    [
        (losses.critic_hinge(torch.tensor([2.0, 0.0]), torch.tensor([-2.0, 1.0])), 0.5 + 1),
        (losses.adversarial(torch.tensor([1.0, -3.0])), 1),
        (losses.age_estimation(torch.tensor([3.0, 1.25]), torch.tensor(1.0)), (1.75 + 0.0625) / 2),
        (losses.manifold_consistency(PICTURE, -PICTURE), 1),
        (losses.total_variation(PICTURE), 0.5 + 0.5),
        (losses.attention(PICTURE), 1 + 0.25),
    ],
)
def test_losses_match_worked_values(loss, worked):
    assert loss.item() == pytest.approx(worked)


def test_the_pace_warms_up_holds_and_cools():
    assert pace(0, 0) < pace(500, 0.1) == pace(900, 0.3) == 1 > pace(2000, 0.7) > pace(3000, 1) > 0


def test_muon_updates_reach_channels_last_kernels():
    layer = torch.nn.Conv2d(32, 32, 3).to(memory_format=torch.channels_last)
    optimiser, before = Optimiser(layer, 0.01), layer.weight.detach().clone()
    optimiser.step(layer.weight.square().sum(), 1)
    assert layer.weight.norm() < before.norm() * 0.99
