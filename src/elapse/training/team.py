"""The processes that share a run under `torchrun`. Alone, each of these does nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from elapse.engine.networks.device import Device


@contextmanager
def joined(device: Device) -> Iterator[None]:
    if "WORLD_SIZE" not in os.environ:
        yield
        return
    if device.where.type == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group()
    try:
        yield
    finally:
        distributed.destroy_process_group()


def rank() -> int:
    return int(os.environ.get("RANK", 0))


def size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def leaders(value: float) -> float:
    """The first process's value, so that all of them keep one clock."""
    shared = [value]
    if distributed.is_initialized():
        distributed.broadcast_object_list(shared)
    return shared[0]


class _Loss(nn.Module):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, loss: Tensor) -> Tensor:
        return loss.clone()


def averaging(module: nn.Module) -> nn.Module:
    """A loss passed through this gives the module the mean of every process's gradient.

    A step calls several methods of a network, so it is the loss that is wrapped, not the network.
    """
    if not distributed.is_initialized():
        return nn.Identity()
    return DistributedDataParallel(
        _Loss(module), broadcast_buffers=False, find_unused_parameters=True
    )
