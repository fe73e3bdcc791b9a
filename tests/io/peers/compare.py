"""Compares pitchkit's image files with Pillow's and OpenCV's, for pixels or for time.

Needs NumPy, Pillow and OpenCV, and the library that the target io_peers builds.
"""

# Type checking does without the optional packages, and then cannot tell what they return.
# mypy: disable-error-code="import-not-found,no-any-return"

import argparse
import ctypes
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

Pixels: TypeAlias = NDArray[Any]
Receiver = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_int)
GRAY8, RGB8, RGBA16 = 1, 3, 8  # bytes a pixel
UNSUPPORTED = ("rle.bmp", "_dnl", "arithmetic", "x12_", "lossless")
SAME_PICTURE = {"rgb32bf.bmp": "rgb32.bmp"}  # Pillow refuses its masks and OpenCV ignores them


class Pitchkit:
    def __init__(self, library: Path) -> None:
        self.library = ctypes.CDLL(str(library.resolve()))
        self.library.load.restype = self.library.save.restype = ctypes.c_char_p
        self.ignore = Receiver(lambda *_: None)

    def load(self, path: Path, pixel_bytes: int, receive: object = None) -> None:
        if error := self.library.load(bytes(path), pixel_bytes, receive or self.ignore):
            raise OSError(error.decode())

    def pixels(self, path: Path, pixel_bytes: int) -> Pixels:
        images: list[Pixels] = []

        def receive(data: int, width: int, height: int) -> None:
            copied = ctypes.string_at(data, width * height * pixel_bytes)
            depth = "u2" if pixel_bytes == RGBA16 else "u1"
            images.append(np.frombuffer(copied, depth).reshape(height, width, -1))

        self.load(path, pixel_bytes, Receiver(receive))
        return images[0]

    def save(self, path: Path, image: Pixels) -> None:
        height, width = image.shape[:2]
        data = ctypes.c_void_p(image.ctypes.data)
        if error := self.library.save(bytes(path), image.strides[1], data, width, height):
            raise OSError(error.decode())


def opencv_rgba16(path: Path) -> Pixels:
    image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if image is None:
        return np.empty(0)
    to_rgba = cv2.COLOR_GRAY2RGBA if image.ndim == 2 else cv2.COLOR_BGRA2RGBA
    return np.multiply(cv2.cvtColor(image, to_rgba), 257 if image.itemsize == 1 else 1, dtype=int)


def pillow_rgba16(path: Path) -> Pixels:
    try:
        image = ImageOps.exif_transpose(Image.open(path))
    except OSError:
        return np.empty(0)
    if image.mode.startswith("I"):  # 16-bit gray, which convert would clip
        gray = np.asarray(image).astype(int)
        return np.dstack([gray, gray, gray, (gray != image.info.get("transparency")) * 65535])
    return np.multiply(np.asarray(image.convert("RGBA")), 257, dtype=int)


def difference(path: Path, ours: Pixels) -> float:
    """From the nearer peer, in 8-bit levels: the mean for JPEG, else the largest."""
    peers = [peer for peer in (pillow_rgba16(path), opencv_rgba16(path)) if peer.shape == ours.shape]
    gaps = [np.abs(peer - ours) / 257 for peer in peers]
    return float(min((gap[..., :3].mean() if path.suffix == ".jpg" else gap.max() for gap in gaps), default=np.inf))


def check_pixels(pitchkit: Pitchkit, images: Path, scratch: Path) -> bool:
    paths = sorted(path for path in images.rglob("*") if path.suffix in (".png", ".jpg", ".bmp"))
    for source in sorted(images.glob("photos/*.png")):
        for pixel_bytes, formats in ((GRAY8, "png bmp pgm jpg"), (RGB8, "png bmp ppm jpg"), (RGBA16, "png")):
            for extension in formats.split():
                paths.append(scratch / f"{source.stem}{pixel_bytes}.{extension}")
                pitchkit.save(paths[-1], pitchkit.pixels(source, pixel_bytes))

    results: dict[str, list[float]] = {}
    right = bool(paths)
    for path in paths:
        try:
            pixels = pitchkit.pixels(path, RGBA16)
        except OSError as error:
            print(error)
            right &= any(mark in path.name for mark in UNSUPPORTED) and "not supported" in str(error)
            continue
        if path.name.startswith("rgb16"):  # the peers widen 5 and 6 bits only to 8
            pixels = np.rint(pixels / 257) * 257
        if path.name == "tbbn0g04.png":  # both peers lose its transparent gray; own_stb.cpp checks that
            pixels = np.maximum(pixels, [0, 0, 0, 65535])
        gap = difference(path.with_name(SAME_PICTURE.get(path.name, path.name)), pixels)
        group = "saved by pitchkit" if path.parent == scratch else path.parent.name
        results.setdefault(f"{group} {path.suffix}", []).append(gap)
        if gap > (1.5 if path.suffix == ".jpg" else 1 if path.name.startswith("rgb16") else 0):
            print(f"WRONG: {path} differs by {gap:.2f}")
            right = False
    for group, gaps in results.items():
        print(f"{group}: {len(gaps)} files, {gaps.count(0)} equal, largest difference {max(gaps):.3f}")
    return right


def milliseconds(*calls: Callable[[], object]) -> str:
    """The best of 15 rounds, in each of which the calls take turns."""
    rounds = [[timeit.timeit(call, number=1) for call in calls] for _ in range(15)]
    return "".join(f"{1000 * min(times):10.3f}" for times in zip(*rounds, strict=True))


def pillow_load(path: Path) -> None:
    with path.open("rb") as file:  # given a name, Pillow would only map some formats
        Image.open(file).load()


def time_format(pitchkit: Pitchkit, image: Pixels, path: Path) -> None:
    gray = image.ndim == 2
    paths = [path.with_stem(writer) for writer in ("pitchkit", "pillow", "opencv")]
    bgr = image if gray else np.ascontiguousarray(image[..., ::-1])
    quality = [cv2.IMWRITE_JPEG_QUALITY, 90] if path.suffix == ".jpg" else []
    saving = milliseconds(
        partial(pitchkit.save, paths[0], image),
        partial(Image.fromarray(image).save, paths[1], quality=90),
        partial(cv2.imwrite, str(paths[2]), bgr, quality),
    )
    loading = milliseconds(
        partial(pitchkit.load, paths[1], GRAY8 if gray else RGB8),
        partial(pillow_load, paths[1]),
        partial(cv2.imread, str(paths[1]), cv2.IMREAD_UNCHANGED),
    )
    name = f"{image.shape[1]}x{image.shape[0]} {'gray' if gray else 'RGB'} {path.suffix}"
    sizes = "".join(f"{written.stat().st_size / 1000:10.1f}" for written in paths)
    print(f"{name:20}{loading} |{saving} |{sizes}", flush=True)


def time_formats(pitchkit: Pitchkit, images: Path, scratch: Path) -> None:
    cv2.setNumThreads(1)
    print("pitchkit, Pillow and OpenCV: ms to load Pillow's file | ms to save | kB saved")
    for name in ("jpeg-variants/flower.png.im_q85_422.jpg", "photos/chelsea.png"):
        for mode in ("RGB", "L"):
            image = np.asarray(Image.open(images / name).convert(mode))
            for extension in ("png", "jpg", "bmp", "pnm"):
                time_format(pitchkit, image, scratch / f"image.{extension}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libio_peers.so")
    parser.add_argument("images", type=Path, help="the folder of public test images")
    parser.add_argument("--time", action="store_true", help="time loading and saving")
    arguments = parser.parse_args()
    pitchkit = Pitchkit(arguments.library)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.time:
            time_formats(pitchkit, arguments.images, Path(scratch))
            return 0
        return 0 if check_pixels(pitchkit, arguments.images, Path(scratch)) else 1


if __name__ == "__main__":
    sys.exit(main())
