#!/usr/bin/env python3
"""Runs clang-tidy, 22 or later, on the named files, or on every header and every source that has been compiled."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def preprocessor_flags(entry: dict[str, str]) -> list[str]:
    """The macros and include folders of a g++ or nvcc command, as clang takes them."""
    words: list[str] = []
    for word in shlex.split(entry["command"]):
        is_options_file = word.endswith(".rsp")
        words += shlex.split(Path(entry["directory"], word).read_text()) if is_options_file else [word]
    joined = shlex.split(re.sub(r"-isystem[= ]", "-isystem", shlex.join(words)))
    return [word for word in joined if word.startswith(("-D", "-I", "-isystem", "-march="))]


def compiled_sources(build: Path) -> tuple[dict[Path, list[str]], list[Path]]:
    """Each source's flags, and the project's own sources that have an object file."""
    flags: dict[Path, list[str]] = {}
    built: set[Path] = set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        words = shlex.split(entry["command"])
        if not source.is_relative_to(build):
            flags.setdefault(source, preprocessor_flags(entry))
            if Path(entry["directory"], words[words.index("-o") + 1]).exists():
                built.add(source)
    return flags, sorted(built, key=lambda source: (source.suffix != ".cu", source))


def toolkit_flags(build: Path, source: Path) -> list[str]:
    """What clang needs in order to parse the CUDA Toolkit that the build uses."""
    nvcc = re.search(r"^CMAKE_CUDA_COMPILER:\w+=(.+)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    if nvcc is None:
        sys.exit(f"{build} was configured without the tests and samples")
    toolkit = Path(nvcc[1]).resolve().parent.parent
    flags = ["-std=c++20", f"-isystem{toolkit}/include/cccl"]
    if source.suffix not in (".cu", ".cuh"):
        return [*flags, "-xc++"]
    return [
        *flags,
        "-xcuda",
        "--cuda-host-only",
        "--cuda-gpu-arch=sm_90",
        f"--cuda-path={toolkit}",
        "-nocudalib",
        "-Wno-unknown-cuda-version",
    ]


def is_tidy(source: Path, flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(source), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    passed = result.returncode == 0
    print(f"clang-tidy {source.name}: {'ok' if passed else 'FAILED'}", flush=True)
    if not passed:
        print(result.stdout, result.stderr, sep="", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--build", type=Path, default=ROOT / "build/ci", help="holds compile_commands.json")
    options = parser.parse_args()
    build = options.build.resolve()
    flags, built = compiled_sources(build)
    header_flags = flags[ROOT / "tests/support/main.cpp"] + [f"-I{ROOT}/samples", "-Wno-pragma-once-outside-header"]
    mpi_flags = flags.get(ROOT / "tests/mpi/programs/ranks.cpp", [])
    header_flags += mpi_flags
    built += sorted(set(ROOT.glob("samples/bench/survey/*.c[pu]*")) & set(flags) - set(built))  # built only on request
    consumer = ROOT / "tests/package/consumer"  # a project of its own
    built += [consumer / "edges.cu", *([consumer / "ranks.cpp"] if mpi_flags else [])]

    def check(source: Path) -> bool:
        return is_tidy(source, flags.get(source, header_flags) + toolkit_flags(build, source))

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        every_header = Path(scratch, "every_header.cu")
        headers = sorted([*ROOT.glob("include/**/*.hpp"), *ROOT.glob("include/**/*.cuh")])
        headers = [header for header in headers if mpi_flags or not header.name.startswith("mpi")]
        every_header.write_text("".join(f'#include "{header}"\n' for header in headers))
        results = list(pool.map(check, [file.resolve() for file in options.files] or [every_header, *built]))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
