#!/usr/bin/env python3
"""Times the benchmarks' work in PyTorch on an NVIDIA GPU, and prints it beside amp's times as Markdown.

    amp-compare wgpu --out results
    scripts/compare-torch.py results/results.json

The sizes come from that file, and the data has the same distributions. PyTorch's matmul is cuBLAS, here without
TF32. Its sort also makes indices, so CuPy's is used if CuPy is installed: that is Thrust's, on keys alone, which
runs CUB's radix sort.
Work that takes several PyTorch operations goes through torch.compile, which fuses them.
"""

import argparse
import json
import statistics
import sys
import time
from pathlib import Path

import torch

# The least share of the vendor's speed that amp should reach.
TARGETS = {"matmul": 0.60, "sort": 0.65}
SHORTEST_SAMPLE = 0.01
SAMPLES = 9


# Each workload takes a size and a function that fuses operations. It returns the work, as a function.
def saxpy(size, _):
    x, y = torch.rand(size) + 1, torch.rand(size) + 1
    return lambda: y.add_(x, alpha=0.3)


def neighbours(grid, axis, step):
    """The grid moved by `step` along `axis`, with its edge repeated."""
    side = grid.shape[axis]
    return grid.index_select(axis, (torch.arange(side, device=grid.device) + step).clamp(0, side - 1))


def stencil(size, fuse):
    grid = torch.rand(size, size) + 1
    average = fuse(lambda grid: 0.2 * sum((neighbours(grid, a, step) for a in (0, 1) for step in (-1, 1)), grid))
    return lambda: average(grid)


def mandelbrot(size, fuse):
    """Tensor code can't leave a loop early for one point, so every point takes all 256 steps."""
    line = torch.arange(size) * (2.5 / size)
    re, im = (line - 2.0)[None, :], (line - 1.25)[:, None]

    @fuse
    def sixteen_steps(x, y, counts):
        for _ in range(16):
            counts = counts + (x * x + y * y <= 4.0)
            x, y = x * x - y * y + re, 2.0 * x * y + im
        return x, y, counts

    start = torch.zeros(size, size), torch.zeros(size, size), torch.zeros(size, size, dtype=torch.int32)

    def run():
        state = start
        for _ in range(16):
            state = sixteen_steps(*state)
        return state[2]

    return run


def nbody(size, fuse):
    bodies = torch.rand(size, 4) + 1

    @fuse
    def pull_on(some):
        x, y, z = (bodies[None, :, axis] - some[:, None, axis] for axis in range(3))
        pull = bodies[None, :, 3] * (x * x + y * y + z * z + 0.01).rsqrt() ** 3
        return torch.stack([(offset * pull).sum(1) for offset in (x, y, z)], 1)

    # In bands, so that the pairs fit in memory if they are not fused away.
    return lambda: torch.cat([pull_on(some) for some in bodies.split(4096)])


def blur(size, fuse):
    picture = torch.randint(256, (size, size, 4), dtype=torch.uint8)
    weights = (1, 8, 28, 56, 70, 56, 28, 8, 1)

    @fuse
    def along(picture, axis):
        total = sum(weight * neighbours(picture, axis, tap - 4).int() for tap, weight in enumerate(weights))
        return ((total + 128) >> 8).to(torch.uint8)

    return lambda: along(along(picture, 1), 0)


def spmv(size, _):
    rows = torch.arange(size).repeat_interleave(torch.randint(32, (size,)))
    columns = (rows + torch.randint(4096, rows.shape)) % size
    entries = torch.sparse_coo_tensor(torch.stack([rows, columns]), torch.rand(rows.shape) + 1, (size, size))
    wide = entries.coalesce().to_sparse_csr()
    matrix = torch.sparse_csr_tensor(wide.crow_indices().int(), wide.col_indices().int(), wide.values(), wide.shape)
    x = torch.rand(size) + 1
    return lambda: matrix @ x


def matmul(size, _):
    a, b = (torch.randint(-4, 5, (size, size)).float() for _ in range(2))
    c = torch.empty_like(a)
    return lambda: torch.matmul(a, b, out=c)


def reduce(size, _):
    return torch.randint(-4, 5, (size,)).float().sum


def scan(size, _):
    x = torch.randint(64, (size,), dtype=torch.int32)
    out = torch.empty_like(x)
    return lambda: torch.cumsum(x, 0, dtype=torch.int32, out=out)


def histogram(size, _):
    # Unlike bincount, histc does not wait to learn the largest key. On the CPU it takes only floats.
    keys = torch.randint(256, (size,)).float()
    return lambda: torch.histc(keys, 256, 0, 256)


def sort(size, _):
    keys = torch.randint(-(2**31), 2**31 - 1, (size,), dtype=torch.int32)
    cupy = find_cupy() if keys.is_cuda else None
    if cupy is None:
        return keys.sort
    unsorted = cupy.from_dlpack(keys)
    return lambda: cupy.sort(unsorted)


def copy(size, _):
    source = torch.randint(2**31 - 1, (size,), dtype=torch.int32)
    out = torch.empty_like(source)
    return lambda: out.copy_(source)


WORKLOADS = [saxpy, stencil, mandelbrot, nbody, blur, spmv, matmul, reduce, scan, histogram, sort, copy]


def find_cupy():
    try:
        import cupy
    except ImportError:
        return None
    return cupy


def median_seconds(work, wait):
    def sample(repeats):
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        wait()
        return time.perf_counter() - start

    sample(1)
    repeats = 1
    while sample(repeats) < SHORTEST_SAMPLE:
        repeats *= 2
    return statistics.median(sample(repeats) for _ in range(SAMPLES)) / repeats


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, help="the results.json that amp-compare wrote on this machine")
    parser.add_argument("--cpu", action="store_true", help="run PyTorch on the CPU, only to try this script")
    parser.add_argument("--eager", action="store_true", help="do without torch.compile")
    options = parser.parse_args()
    if not options.cpu and not torch.cuda.is_available():
        sys.exit("error: PyTorch finds no CUDA device")
    try:
        results = json.loads(options.results.read_text())
        ours = {comparison["name"]: comparison for comparison in results["comparisons"]}
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"error: can't read amp-compare's results from {options.results}: {error}")
    chosen = [(workload, ours[name]) for workload in WORKLOADS if (name := f"{workload.__name__}/wgpu") in ours]
    if not chosen:
        sys.exit(f"error: {options.results} has no times from a wgpu adapter")

    torch.manual_seed(1)
    torch.set_float32_matmul_precision("highest")
    fuse = (lambda function: function) if options.eager else torch.compile
    wait = (lambda: None) if options.cpu else torch.cuda.synchronize
    device = "the CPU" if options.cpu else f"{torch.cuda.get_device_name()}, CUDA {torch.version.cuda}"
    has_cub = not options.cpu and find_cupy() is not None

    print(f"amp on {results['adapter']['name']}, {results['adapter']['driver']}.")
    print(f"PyTorch {torch.__version__} on {device}. The sort is from {'CuPy' if has_cub else 'PyTorch'}.")
    if results["check_only"] or options.cpu or not results["adapter"]["is_hardware"]:
        print("These times are not from a full run on a GPU.")
    print("\n| Workload | Size | amp | PyTorch | amp's share of its speed | Target |\n|---|--:|--:|--:|--:|--:|")
    for workload, comparison in chosen:
        name, size, amp = workload.__name__, comparison["size"], comparison["sides"]["amp"]["median"]
        with torch.device("cpu" if options.cpu else "cuda"):
            work = workload(size, fuse)
        theirs = median_seconds(work, wait)
        target = f"{TARGETS[name]:.0%}" if name in TARGETS and (name != "sort" or has_cub) else ""
        print(f"| {name} | {size} | {amp * 1e3:.3f} ms | {theirs * 1e3:.3f} ms | {theirs / amp:.0%} | {target} |")


if __name__ == "__main__":
    main()
