"""Prints the seconds that each operation of perflint.core.rates takes here, as JSON."""

import gc
import json
import multiprocessing
import pickle
import statistics
import threading
import time

import torch
from torch import nn

LARGE = 2**24  # floats: 64 MiB


def seconds(action, repeats=5, per=1):
    """The median, after one run to warm up."""
    times = []
    for _ in range(repeats + 1):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:]) / per


def times(count, action):
    return seconds(lambda: [action() for _ in range(count)], per=count)


def pool(method):
    with multiprocessing.get_context(method).Pool(2) as workers:
        workers.map(abs, range(8), chunksize=1)


def grow(pieces=200, numbers=2**16):
    piece, whole = torch.ones(numbers), torch.ones(0)
    for _ in range(pieces):
        whole = torch.cat([whole, piece])


def fit():
    network = nn.Sequential(nn.Linear(512, 512), nn.ReLU(), nn.Linear(512, 512))
    inputs = torch.randn(256, 512)
    for _ in range(100):
        network(inputs).sum().backward()


def objects():
    heap = [[number] for number in range(4_000_000)]
    each = seconds(lambda: [{"ids": [n]} for n in range(100_000)], repeats=15, per=100_000)
    del heap
    return each


def send(data, near, far):
    sender = threading.Thread(target=near.send_bytes, args=(pickle.dumps(data),))
    sender.start()
    pickle.loads(far.recv_bytes())
    sender.join()


def main():
    torch.set_num_threads(1)
    found = {"FORKED_POOL": seconds(lambda: pool("fork"))}
    found["SPAWNED_POOL"] = seconds(lambda: pool("spawn"), repeats=1)
    with multiprocessing.get_context("fork").Pool(1) as one:
        found["TASK"] = times(500, lambda: one.apply(abs, (1,)))
    small, square, large = torch.ones(16), torch.randn(1024, 1024), torch.ones(LARGE).numpy()
    tiny = nn.Sequential(nn.Linear(16, 64), nn.ReLU(), nn.Linear(64, 4))
    convolutions = nn.Sequential(*(nn.Conv2d(64, 64, 3, padding=1) for _ in range(4)))
    images, ends = torch.randn(4, 64, 64, 64), multiprocessing.Pipe()
    found |= {
        "COLLECTION": seconds(gc.collect),
        "COPIED_BYTE": seconds(grow, repeats=2, per=200 * 201 / 2 * 4 * 2**16),
        "FRESH_BYTE": seconds(lambda: torch.zeros(LARGE), per=4 * LARGE),
        "PARSED_BYTE": seconds(lambda: send(large, *ends), repeats=3, per=4 * LARGE),
        "SET_UP": seconds(lambda: nn.Linear(5000, 5000), repeats=3),
        "STATEMENT": times(5000, lambda: small + small),
        "SMALL_NETWORK": times(500, lambda: tiny(small)),
        "NETWORK": seconds(lambda: convolutions(images)),
        "THREADED_CALL": seconds(lambda: square @ square),
        "FIT": seconds(fit, repeats=1),
        "OBJECT": objects(),
    }
    print(json.dumps(found))


if __name__ == "__main__":
    main()
