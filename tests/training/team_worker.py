"""One of two processes that take a step together, each from its own weights and input."""

import sys

import torch

from elapse.engine.networks.device import cpu_device
from elapse.training import team
from elapse.training.optimiser import Optimiser

with team.joined(cpu_device()):
    torch.manual_seed(team.rank())
    layer = torch.nn.Linear(32, 32)
    Optimiser.muon({layer: 0.1}).step(layer(torch.full((32,), 1.0 + 2 * team.rank())).sum(), 1)
    result = {"weight": layer.weight.detach(), "gradient": layer.weight.grad}
    torch.save(result, f"{sys.argv[1]}/{team.rank()}.pt")
