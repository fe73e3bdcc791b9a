#!/usr/bin/env python3
"""Checks that the sobel sample gives the bytes of OpenCV's chain, and times both on the CPU. Needs opencv-python."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

ROOT = Path(__file__).resolve().parent.parent


def opencv_edges(image: MatLike, threads: int, iterations: int) -> tuple[MatLike, float]:
    """The edges, and the milliseconds for a frame once every output is allocated."""
    cv2.setNumThreads(threads)
    blurred, edges = np.empty_like(image), np.empty_like(image)
    dx, dy, norm = (np.empty(image.shape, np.float32) for _ in range(3))

    def frame() -> None:
        cv2.GaussianBlur(image, (7, 7), -1, dst=blurred)
        cv2.Sobel(blurred, cv2.CV_32F, 1, 0, dst=dx)
        cv2.Sobel(blurred, cv2.CV_32F, 0, 1, dst=dy)
        cv2.magnitude(dx, dy, magnitude=norm)
        cv2.convertScaleAbs(norm, dst=edges)

    frame()
    start = time.perf_counter()
    for _ in range(iterations):
        frame()
    return edges, 1e3 * (time.perf_counter() - start) / iterations


def read_gray(path: Path) -> MatLike:
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) if path.is_file() else None
    if image is None:
        sys.exit(f"cannot read {path}")
    return image


def pitchkit_edges(sobel: Path, image: MatLike, flags: list[str]) -> tuple[MatLike, float]:
    """As `opencv_edges`. The sample is given the decoded pixels, as JPEG decoders differ in their rounding."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.pgm"), Path(folder, "out.pgm")
        cv2.imwrite(str(source), image)
        run = subprocess.run([sobel, source, result, *flags], stdout=subprocess.PIPE, text=True, check=False)
        timing = re.search(r"([0-9.]+) ms per frame", run.stdout)
        if timing is None:
            sys.exit(f"{sobel} failed")
        return read_gray(result), float(timing[1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path)
    parser.add_argument("--sobel", type=Path, default=ROOT / "build/samples/sobel", help="the sample's program")
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu", help="where pitchkit runs")
    parser.add_argument("--resize", type=int, nargs=2, metavar=("W", "H"), help="scale the image to this size first")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--iterations", type=int, default=50)
    options = parser.parse_args()
    if not options.sobel.is_file():
        parser.error(f"{options.sobel} is missing: scripts/demo builds it")

    image = read_gray(options.image)
    if options.resize:
        image = cv2.resize(image, options.resize)
    flags = [f"--{name}={getattr(options, name)}" for name in ("device", "threads", "iterations")]
    ours, our_time = pitchkit_edges(options.sobel.resolve(), image, flags)
    theirs, their_time = opencv_edges(image, options.threads, options.iterations)

    differing = int(np.count_nonzero(ours != theirs))
    print(f"{image.shape[1]}x{image.shape[0]}, {options.threads} thread(s): {differing} bytes differ")
    print(f"OpenCV {cv2.__version__}: {their_time:.3f} ms")
    print(f"pitchkit ({options.device}): {our_time:.3f} ms, {their_time / our_time:.2f}x")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
