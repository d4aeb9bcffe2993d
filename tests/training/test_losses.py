import math

import pytest
import torch
from torch import tensor

from elapse.training.aim import losses
from elapse.training.aim.adversaries import CodeAdversaries, reversed_gradient
from elapse.training.aim.paper import PaperDecoder, PatchVgg16, light_cnn_29
from elapse.training.muon import Muon
from elapse.training.optimiser import Optimiser
from elapse.training.tasks.task import Task

PICTURE = tensor([[0.0, 1.0], [0.0, 0.0]])
# As probabilities, these logits are 1/4 and 3/4.
LOGITS = tensor([[0.0, math.log(3)]])


@pytest.mark.parametrize(
    ("loss", "worked"),
    [
        (losses.cross_age_domain(LOGITS, tensor([0])), math.log(4)),
        (losses.smoothed_regulariser(LOGITS), (math.log(4) + math.log(4 / 3)) / 2),
        (losses.discrimination(LOGITS[:, 1], LOGITS[:, 0]), math.log(4 / 3) + math.log(2)),
        (losses.deception(-LOGITS[:, 1]), math.log(4)),
        (losses.identity_preserving(LOGITS, tensor([1])), math.log(4 / 3)),
        (losses.critic_hinge(tensor([2.0, 0.0]), tensor([-2.0, 1.0])), 0.5 + 1),
        (losses.hinge_deception(tensor([1.0, -3.0])), 1),
        (
            losses.age_estimation(tensor([[0.5, -1.0], [1, 1]]), tensor([[1.0, -1], [-1, 1]])),
            4.25 / 2,
        ),
        (losses.phase_estimation(tensor([3.0, 1.25]), tensor(1.0)), (1.75 + 0.0625) / 2),
        (losses.manifold_consistency(PICTURE, -PICTURE), 1),
        (losses.total_variation(PICTURE), 0.5 + 0.5),
        (losses.attention(PICTURE), 1 + 0.25),
        (losses.attended(tensor(0.25), tensor(1.0), tensor(-1.0)), -0.5),
    ],
)
def test_losses_match_worked_values(loss, worked):
    assert loss.item() == pytest.approx(worked)


def test_the_gradient_is_reversed_and_the_value_is_not():
    x = tensor([1.5, -2], requires_grad=True)
    (y := reversed_gradient(x)).backward(tensor([1.0, 3]))
    assert (y.tolist(), x.grad.tolist()) == ([1.5, -2], [-1, -3])


@pytest.mark.parametrize(
    ("name", "rises"), [("domain", True), ("prior", True), ("identity", False)]
)
def test_the_encoder_works_against_its_adversaries_and_with_its_agent(name, rises):
    torch.manual_seed(0)
    adversaries, codes = CodeAdversaries(4), torch.randn(8, 256, requires_grad=True)
    labels = torch.rand(8, 256), torch.linspace(2, 75, 8), torch.arange(8) % 4
    before = adversaries.losses(codes, *labels, ())[name]
    before.backward()
    after = adversaries.losses(codes - codes.grad / codes.grad.norm(), *labels, ())[name]
    assert (after > before) == rises
    assert name not in adversaries.losses(codes, *labels, {name})


def test_the_papers_networks_have_the_papers_sizes():
    def convolutions(network):
        return sum(isinstance(layer, torch.nn.Conv2d) for layer in network.modules())

    with torch.device("meta"):
        encoder, decoder, critic = light_cnn_29(), PaperDecoder(), PatchVgg16()
        codes, ages = encoder(torch.zeros(2, 3, 128, 128)), torch.zeros(2, 7)
        mask, painted = decoder(codes, ages)
        realism, estimated = critic(painted, ages)
    assert (convolutions(encoder), convolutions(critic)) == (29, 13)
    assert (codes.shape, mask.shape, painted.shape) == (
        (2, 256),
        (2, 1, 128, 128),
        (2, 3, 128, 128),
    )
    assert (realism.shape, estimated.shape) == ((2, 16, 1), (2, 7))


def test_the_pace_warms_up_holds_and_cools():
    paces = [Task.pace(Task, *x) for x in ((0, 0), (500, 0.1), (900, 0.3), (2000, 0.7), (3000, 1))]
    assert paces[0] < paces[1] == paces[2] == 1 > paces[3] > paces[4] > 0


@pytest.mark.parametrize("kind", [Optimiser.muon, Optimiser.soap])
def test_updates_reach_channels_last_kernels(kind):
    layer = torch.nn.Conv2d(32, 32, 3).to(memory_format=torch.channels_last)
    optimiser, before = kind({layer: 0.01}), layer.weight.detach().clone()
    wanted = torch.randn_like(before)
    optimiser.step((layer.weight - wanted).square().sum(), 1)
    assert torch.dist(layer.weight, wanted) < torch.dist(before, wanted) - 0.05


def test_soap_fits_a_grouped_layer_to_badly_scaled_inputs():
    torch.manual_seed(0)
    wanted, layer = (torch.nn.Conv2d(16, 8, 1, groups=2, bias=False) for _ in range(2))
    pictures = torch.einsum("ij,njhw->nihw", torch.randn(16, 16), torch.randn(8, 16, 4, 4))
    optimiser = Optimiser.soap({layer.to(memory_format=torch.channels_last): 0.05})
    for step in range(200):
        loss = (layer(pictures) - wanted(pictures).detach()).square().mean()
        optimiser.step(loss, 1 - step / 200)
    assert torch.allclose(layer.weight, wanted.weight, atol=0.01)


@pytest.mark.parametrize("shape", [(32, 48), (48, 32)])
def test_muon_takes_the_steps_that_torchs_does(shape):
    torch.manual_seed(0)
    ours, theirs = torch.ones(shape), torch.ones(shape)
    optimisers = (
        Muon([{"params": [ours], "lr": 0.1}], 0.9, 0.03, torch.float32),
        torch.optim.Muon([theirs], 0.1, 0.03, 0.9, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimiser in optimisers:
            optimiser.step()
    assert torch.allclose(ours, theirs, atol=0.005)
