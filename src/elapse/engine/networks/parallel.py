"""Running batches side by side. Small networks gain more from that than from sharing each layer."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

Job = TypeVar("Job")
Result = TypeVar("Result")
# Beyond this, Python's own lock is the limit.
MOST_WORKERS = 4


def side_by_side(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Each job's result, in order, with only a few jobs under way at once."""
    jobs = iter(jobs)
    first = list(itertools.islice(jobs, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    threads = torch.get_num_threads()
    workers = min(threads, MOST_WORKERS)
    pool = ThreadPoolExecutor(workers, "elapse-batch", _use_threads, (threads // workers,))
    try:
        submitted = (pool.submit(work, job) for job in itertools.chain(first, jobs))
        waiting = deque(itertools.islice(submitted, workers + 1))
        while waiting:
            result = waiting.popleft().result()
            waiting.extend(itertools.islice(submitted, 1))
            yield result
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


def _use_threads(count: int) -> None:
    # Torch sets a thread's count from the global one on first use, which asking for it gets over with.
    torch.get_num_threads()
    torch.set_num_threads(count)
