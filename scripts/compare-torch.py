#!/usr/bin/env python3
"""Times the benchmarks' work in PyTorch on an NVIDIA GPU, and prints it beside amp's times as Markdown.

    amp-compare wgpu --out results
    scripts/compare-torch.py results/results.json

The sizes come from that file, and the data has the same distributions. PyTorch's matmul is cuBLAS, here without
TF32. Work that takes several PyTorch operations goes through torch.compile, which fuses them.
If CuPy is installed, its sum, scan and sort run too, and the faster library counts. They are CUB's, and its sort
moves keys alone, where PyTorch's also makes indices.
A workload that fails does not stop the others, but makes the exit status 1.
"""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

SHORTEST_SAMPLE = 0.01
SAMPLES = 9

Work = Callable[[], object]
# Takes a function of tensors, and gives one that does the same in fewer kernels.
Fuse = Callable[[Callable[..., Any]], Callable[..., Any]]


def saxpy(size: int, _: Fuse) -> Work:
    x, y = torch.rand(size) + 1, torch.rand(size) + 1
    return lambda: y.add_(x, alpha=0.3)


def neighbours(grid: Tensor, axis: int, step: int) -> Tensor:
    """The grid moved by `step` along `axis`, with its edge repeated."""
    side = grid.shape[axis]
    return grid.index_select(axis, (torch.arange(side, device=grid.device) + step).clamp(0, side - 1))


def stencil(size: int, fuse: Fuse) -> Work:
    grid = torch.rand(size, size) + 1
    average = fuse(lambda grid: 0.2 * sum((neighbours(grid, a, step) for a in (0, 1) for step in (-1, 1)), grid))
    return lambda: average(grid)


def mandelbrot(size: int, fuse: Fuse) -> Work:
    """Tensor code can't leave a loop early for one point, so every point takes all 256 steps."""
    line = torch.arange(size) * (2.5 / size)
    re, im = (line - 2.0)[None, :], (line - 1.25)[:, None]

    @fuse
    def sixteen_steps(x: Tensor, y: Tensor, counts: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        for _ in range(16):
            counts = counts + (x * x + y * y <= 4.0)
            x, y = x * x - y * y + re, 2.0 * x * y + im
        return x, y, counts

    start = torch.zeros(size, size), torch.zeros(size, size), torch.zeros(size, size, dtype=torch.int32)

    def run() -> Tensor:
        state = start
        for _ in range(16):
            state = sixteen_steps(*state)
        return state[2]

    return run


def nbody(size: int, fuse: Fuse) -> Work:
    bodies = torch.rand(size, 4) + 1

    @fuse
    def pull_on(some: Tensor) -> Tensor:
        x, y, z = (bodies[None, :, axis] - some[:, None, axis] for axis in range(3))
        pull = bodies[None, :, 3] * (x * x + y * y + z * z + 0.01).rsqrt() ** 3
        return torch.stack([(offset * pull).sum(1) for offset in (x, y, z)], 1)

    # In bands, so that the pairs fit in memory if they are not fused away.
    return lambda: torch.cat([pull_on(some) for some in bodies.split(4096)])


def blur(size: int, fuse: Fuse) -> Work:
    picture = torch.randint(256, (size, size, 4), dtype=torch.uint8)
    weights = (1, 8, 28, 56, 70, 56, 28, 8, 1)

    @fuse
    def along(picture: Tensor, axis: int) -> Tensor:
        terms = [weight * neighbours(picture, axis, tap - 4).int() for tap, weight in enumerate(weights)]
        total: Tensor = sum(terms[1:], terms[0])
        return ((total + 128) >> 8).to(torch.uint8)

    return lambda: along(along(picture, 1), 0)


def spmv(size: int, _: Fuse) -> Work:
    rows = torch.arange(size).repeat_interleave(torch.randint(32, (size,)))
    columns = (rows + torch.randint(4096, rows.shape)) % size
    entries = torch.sparse_coo_tensor(torch.stack([rows, columns]), torch.rand(rows.shape) + 1, (size, size))
    wide = entries.coalesce().to_sparse_csr()
    matrix = torch.sparse_csr_tensor(wide.crow_indices().int(), wide.col_indices().int(), wide.values(), wide.shape)
    x = torch.rand(size) + 1
    return lambda: matrix @ x


def matmul(size: int, _: Fuse) -> Work:
    a, b = (torch.randint(-4, 5, (size, size)).float() for _ in range(2))
    c = torch.empty_like(a)
    return lambda: torch.matmul(a, b, out=c)


def reduce(size: int, _: Fuse) -> Work:
    x = torch.randint(-4, 5, (size,)).float()
    return lambda: x.sum()


def scan(size: int, _: Fuse) -> Work:
    x = torch.randint(64, (size,), dtype=torch.int32)
    out = torch.empty_like(x)
    return lambda: torch.cumsum(x, 0, dtype=torch.int32, out=out)


def histogram(size: int, _: Fuse) -> Work:
    # Unlike bincount, histc does not wait to learn the largest key. On the CPU it takes only floats.
    keys = torch.randint(256, (size,)).float()
    return lambda: torch.histc(keys, 256, 0, 256)


def sort(size: int, _: Fuse) -> Work:
    keys = torch.randint(-(2**31), 2**31 - 1, (size,), dtype=torch.int32)
    return lambda: keys.sort()


def copy(size: int, _: Fuse) -> Work:
    source = torch.randint(2**31 - 1, (size,), dtype=torch.int32)
    out = torch.empty_like(source)
    return lambda: out.copy_(source)


def cupy_reduce(cupy: Any, size: int) -> Work:
    x = cupy.from_dlpack(torch.randint(-4, 5, (size,)).float())
    return lambda: x.sum()


def cupy_scan(cupy: Any, size: int) -> Work:
    x = cupy.from_dlpack(torch.randint(64, (size,), dtype=torch.int32))
    return lambda: cupy.cumsum(x, dtype=cupy.int32)


def cupy_sort(cupy: Any, size: int) -> Work:
    keys = cupy.from_dlpack(torch.randint(-(2**31), 2**31 - 1, (size,), dtype=torch.int32))
    return lambda: cupy.sort(keys)


IN_TORCH = {
    workload.__name__: workload
    for workload in (saxpy, stencil, mandelbrot, nbody, blur, spmv, matmul, reduce, scan, histogram, sort, copy)
}
IN_CUPY = {"reduce": cupy_reduce, "scan": cupy_scan, "sort": cupy_sort}


def find_cupy() -> Any:
    # CuPy reads this as it loads.
    os.environ.setdefault("CUPY_ACCELERATORS", "cub")
    try:
        import cupy
    except ImportError:
        return None
    return cupy


def median_seconds(work: Work, wait: Work) -> float:
    def sample(repeats: int) -> float:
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


def time_each(libraries: dict[str, Callable[[], Work]], device: str) -> tuple[dict[str, float], list[str]]:
    """Gives the seconds of each library that works, and the errors of the others."""
    times, errors = {}, []
    for library, prepare in libraries.items():
        try:
            with torch.device(device):
                work = prepare()
            times[library] = median_seconds(work, torch.cuda.synchronize if device == "cuda" else lambda: None)
        except Exception as error:  # noqa: BLE001 (the libraries and their compilers raise many kinds)
            first_line = str(error).strip().partition("\n")[0]
            errors.append(f"{library}: {type(error).__name__}: {first_line}")
    return times, errors


def row(name: str, size: int, amp: float, times: dict[str, float]) -> str:
    library = min(times, key=lambda library: times[library])
    theirs = times[library]
    return f"| {name} | {size} | {amp * 1e3:.4f} ms | {theirs * 1e3:.4f} ms | {amp / theirs:.2f} | {library} |"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, help="the results.json that amp-compare wrote on this machine")
    parser.add_argument("--cpu", action="store_true", help="run PyTorch on the CPU, only to try this script")
    parser.add_argument("--eager", action="store_true", help="do without torch.compile")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    if not options.cpu and not torch.cuda.is_available():
        sys.exit("error: PyTorch finds no CUDA device")
    try:
        results = json.loads(options.results.read_text())
        chosen = [it for it in results["comparisons"] if it["place"] == "wgpu" and it["workload"] in IN_TORCH]
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"error: can't read amp-compare's results from {options.results}: {error}")
    if not chosen:
        sys.exit(f"error: {options.results} has no times from a wgpu adapter")

    torch.manual_seed(1)
    torch.set_float32_matmul_precision("highest")
    fuse: Fuse = (lambda function: function) if options.eager else torch.compile
    cupy = None if options.cpu else find_cupy()

    print("\n### Against PyTorch" + (" and CuPy\n" if cupy else "\n"))
    versions = f"PyTorch {torch.__version__}" + (f" and CuPy {cupy.__version__}" if cupy else "")
    device = "the CPU" if options.cpu else f"{torch.cuda.get_device_name()}, CUDA {torch.version.cuda}"
    print(f"{versions} on {device}, {'without' if options.eager else 'with'} `torch.compile`.")
    print("Their times for small inputs are mostly Python's.")
    if results["check_only"] or options.cpu or not results["adapter"]["is_hardware"]:
        print("These times are not from a full run on a GPU.")
    print("\n| Workload | Size | amp | Theirs | Ratio | Library |\n|---|--:|--:|--:|--:|---|")
    failures: list[str] = []
    for comparison in chosen:
        name, size = comparison["workload"], comparison["size"]
        libraries: dict[str, Callable[[], Work]] = {"PyTorch": partial(IN_TORCH[name], size, fuse)}
        if cupy and name in IN_CUPY:
            libraries["CuPy"] = partial(IN_CUPY[name], cupy, size)
        times, errors = time_each(libraries, "cpu" if options.cpu else "cuda")
        failures += (f"- {comparison['name']} in {error}" for error in errors)
        if times:
            print(row(name, size, comparison["sides"]["amp"]["median"], times), flush=True)
    if failures:
        print("\nThese failed:\n", *failures, sep="\n")
        sys.exit(1)


if __name__ == "__main__":
    main()
