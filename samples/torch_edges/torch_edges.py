#!/usr/bin/env python3
"""Runs pitchkit's fused edge chain on PyTorch and CuPy tensors, where they lie and on each framework's own stream.

It checks every result against the same chain written in PyTorch, then times it beside that chain under torch.compile.
"""

import argparse
import ctypes
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cupy  # type: ignore[import-not-found, import-untyped, unused-ignore]
import torch  # type: ignore[import-not-found, unused-ignore]

Tensor = Any  # anything with __dlpack__

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Edges:
    """The shared library's one function."""

    def __init__(self, library: Path) -> None:
        self._function = ctypes.CDLL(str(library.resolve())).pitchkit_edges
        self._function.argtypes = [ctypes.c_void_p] * 3
        self._function.restype = ctypes.c_char_p

    def __call__(self, source: Tensor, destination: Tensor, stream: int) -> None:
        """Enqueues the work on `stream`, the framework's current one, so that neither side has to wait (-1)."""
        capsules = [tensor.__dlpack__(stream=-1, max_version=(1, 0)) for tensor in (source, destination)]
        error = self._function(*(capsule_pointer(capsule, b"dltensor_versioned") for capsule in capsules), stream)
        if error:
            raise ValueError(error.decode())


def correlate(image: Tensor, taps: tuple[int, ...], axis: int) -> Tensor:
    length = image.shape[axis] - len(taps) + 1
    return sum(tap * image.narrow(axis, first, length) for first, tap in enumerate(taps) if tap)


def reflected(image: Tensor, radius: int) -> Tensor:
    return torch.nn.functional.pad(image[None], (radius,) * 4, mode="reflect")[0]


def edges_in_torch(image: Tensor) -> Tensor:
    """The same bytes as pitchkit's: floats hold all of the sums exactly."""
    gaussian = (2, 7, 14, 18, 14, 7, 2)
    sums = correlate(correlate(reflected(image.float(), 3), gaussian, 0), gaussian, 1)
    blurred = reflected((sums / 4096 + 0.5).to(torch.uint8).float(), 1)
    x = correlate(correlate(blurred, (1, 2, 1), 0), (-1, 0, 1), 1)
    y = correlate(correlate(blurred, (-1, 0, 1), 0), (1, 2, 1), 1)
    return (x * x + y * y).sqrt().round().clamp(max=255).to(torch.uint8)


def noise(width: int, height: int) -> Tensor:
    return torch.randint(0, 256, (height, width), dtype=torch.uint8, device="cuda")


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)


def check_torch(edges: Edges, image: Tensor, part: tuple[slice, slice], name: str) -> None:
    expected = torch.zeros_like(image)
    expected[part] = edges_in_torch(image[part])
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        source, result = torch.zeros_like(image), torch.zeros_like(image)
        torch.cuda._sleep(50_000_000)  # work on any other stream would find the source still blank
        source.copy_(image)
        edges(source[part], result[part], torch.cuda.current_stream().cuda_stream)
        require(torch.equal(result, expected), f"PyTorch, {name}")


def check_cupy(edges: Edges, image: Tensor, part: tuple[slice, slice], name: str) -> None:
    expected = torch.zeros_like(image)
    expected[part] = edges_in_torch(image[part])
    with cupy.cuda.Stream(non_blocking=True) as stream:
        source = cupy.asarray(image.cpu().numpy())
        result = cupy.zeros_like(source)
        edges(source[part], result[part], stream.ptr)
        require(bool((result.get() == expected.cpu().numpy()).all()), f"CuPy, {name}")


def check_refusals(edges: Edges, image: Tensor) -> None:
    wrong = {"type": image.float(), "rank": image[None], "device": image.cpu(), "stride": image.t()}
    for word, tensor in wrong.items():
        try:
            edges(tensor, torch.empty_like(image), 0)
            message = "accepted"
        except ValueError as error:
            message = str(error)
        require(word in message, f"a wrong {word} is refused ({message})")


def microseconds(call: Callable[[], object]) -> float:
    """The median of five batches of calls, by CUDA events, with Python's share."""
    calls, times = 20, []
    for _ in range(6):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        for _ in range(calls):
            call()
        end.record()
        end.synchronize()
        times.append(1000 * start.elapsed_time(end) / calls)
    return float(statistics.median(times[1:]))


def compare_times(edges: Edges, width: int, height: int) -> None:
    image = noise(width, height)
    result = torch.empty_like(image)
    compiled = torch.compile(edges_in_torch, dynamic=False)
    ours = partial(edges, image, result, torch.cuda.current_stream().cuda_stream)
    ours()
    require(torch.equal(result, compiled(image)), f"torch.compile gives the same bytes at {width}x{height}")
    mine, theirs = microseconds(ours), microseconds(partial(compiled, image))
    print(f"{width}x{height}: pitchkit {mine:.1f} us, torch.compile {theirs:.1f} us, {theirs / mine:.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libtorch_edges.so")
    parser.add_argument("--size", type=int, nargs=2, action="append", metavar=("W", "H"), help="to time; may repeat")
    parser.add_argument("--check-only", action="store_true", help="leave out torch.compile, which is slow to start")
    options = parser.parse_args()
    edges = Edges(options.library)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}", flush=True)

    image = noise(1921, 1080)
    for name, part in {"whole": (slice(None), slice(None)), "crop": (slice(7, 1000), slice(13, 1500))}.items():
        check_torch(edges, image, part, name)
        check_cupy(edges, image, part, name)
    check_refusals(edges, image)
    if not options.check_only:
        for width, height in options.size or [(3840, 2160), (16384, 16384)]:
            compare_times(edges, width, height)


if __name__ == "__main__":
    main()
