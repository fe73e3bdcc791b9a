#!/usr/bin/env python3
"""Runs the GPU tests under compute-sanitizer's tools, or builds and runs the other tests under the compiler's."""

import argparse
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum, IntEnum
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORES = len(os.sched_getaffinity(0))
SKIP_CODE = 4
TESTS_A_PROCESS = 6  # a start under compute-sanitizer costs about as much as a test
REPORT = re.compile(rb"^========= (?!COMPUTE-SANITIZER)|FAILED|Sanitizer", re.MULTILINE)

GPU_TOOLS = {
    "memcheck": {"--leak-check": "full"},
    "racecheck": {"--report-api-errors": "no"},
    "initcheck": {"--report-api-errors": "no"},
    "synccheck": {"--report-api-errors": "no"},
}
HOST_TOOLS = {
    "address": ["-fsanitize=address", "-fsanitize=undefined", "-fno-sanitize-recover=all"],
    "thread": ["-fsanitize=thread"],
}

# What a tool does differently for the tests with a tag. docs/testing.md gives the reasons.
TAG_OPTIONS = {
    "memcheck": {
        "[errors]": {"--report-api-errors": "no"},
        "[abandons]": {"--report-api-errors": "no", "--leak-check": "no"},
    },
    "racecheck": {"[threads]": {"--force-synchronization-limit": "1"}},
    "initcheck": {tag: {"--check-api-memory-access": "no"} for tag in ("[padding]", "[unwritten]")},
}
LEFT_OUT = {
    "[.abort]": (list(GPU_TOOLS), "its kernel traps on purpose"),
    "[endurance]": (list(GPU_TOOLS), "it is too long; a shorter test has the same calls"),
    "[large]": (["racecheck"], "its arrays are too large; smaller tests have the same kernels"),
    "[contended]": (["racecheck"], "the tool hangs on it; the test of failed allocations has the same calls"),
    "[two-contexts]": (["initcheck"], "the tool does not see what another context wrote"),
    "[fork]": (["thread"], "the tool cannot follow threads that start after a fork"),
}


class Turn(IntEnum):
    """Processes take turns on the GPU. Beside others, a test that often waits for it takes 50 times as long."""

    ORDINARY = 0
    ALONE = 1
    LONG_KERNELS = 2


class Verdict(Enum):
    CLEAN = "clean"
    SKIPPED = "skipped"
    FAILED = "FAILED"
    UNFINISHED = "unfinished"


@dataclass
class Shard:
    """Tests that one process runs under one tool."""

    tool: str
    launcher: tuple[str, ...]
    program: Path
    tests: list[str]
    turn: Turn


def tests_of(program: Path, tags: str) -> list[str]:
    command = [str(program), "--list-tests", "--verbosity", "quiet", tags]
    listing = subprocess.run(command, capture_output=True, text=True, check=False)  # Catch2 2 returns their number
    if listing.stderr:
        sys.exit(f"{program}: {listing.stderr}")
    return listing.stdout.splitlines()


def launcher(tool: str, tags: list[str]) -> tuple[str, ...]:
    if tool in HOST_TOOLS:
        return ()
    options = {"--tool": tool, "--error-exitcode": "1", "--print-limit": "20", **GPU_TOOLS[tool]}
    for tag in tags:
        options |= TAG_OPTIONS[tool][tag]
    return ("compute-sanitizer", *(word for option in options.items() for word in option))


def shards_of(program: Path, tool: str, names: re.Pattern[str]) -> list[Shard]:
    """Groups the tests that the tool treats alike, and says which it leaves out."""
    wanted = "[gpu]" if tool in GPU_TOOLS else "~[gpu]~[multi-gpu]"
    tests = [test for test in tests_of(program, f"{wanted}~[.]") if names.search(test)]
    for tag, (tools, reason) in LEFT_OUT.items():
        for test in tests_of(program, wanted + tag) if tool in tools else []:
            print(f"left out of {tool}, as {reason}: {test}")
            tests = [other for other in tests if other != test]

    tagged = {tag: tests_of(program, tag) for tag in TAG_OPTIONS.get(tool, {})}
    alone = tests_of(program, "[alone],[many-waits]")
    long_kernels = tests_of(program, "[large],[long-kernels]")
    groups: dict[tuple[tuple[str, ...], Turn], list[str]] = {}
    for test in tests:
        turn = Turn.ALONE if test in alone else Turn.LONG_KERNELS if test in long_kernels else Turn.ORDINARY
        words = launcher(tool, [tag for tag, members in tagged.items() if test in members])
        groups.setdefault((words, turn), []).append(test)
    shards = []
    for (words, turn), group in groups.items():
        count = len(group) if turn == Turn.LONG_KERNELS else math.ceil(len(group) / TESTS_A_PROCESS)
        shards += [Shard(tool, words, program, group[first::count], turn) for first in range(count)]
    return shards


def run_shard(shard: Shard, log: Path, deadline: float) -> Verdict:
    start = time.monotonic()
    if start >= deadline:
        return Verdict.UNFINISHED
    names = ",".join(re.sub(r"([^\w ])", r"\\\1", test) for test in shard.tests)
    limit = ["timeout", "--signal=KILL", f"{deadline - start:f}"] if math.isfinite(deadline) else []
    with log.open("w") as output:
        command = [*limit, *shard.launcher, str(shard.program), "--durations", "yes", names]
        code = subprocess.run(command, stdout=output, stderr=output, check=False).returncode
    verdict = Verdict.CLEAN if code == 0 else Verdict.SKIPPED if code == SKIP_CODE else Verdict.FAILED
    if code == -signal.SIGKILL and time.monotonic() >= deadline and not REPORT.search(log.read_bytes()):
        verdict = Verdict.UNFINISHED
    print(f"{verdict.value}: {log.name}, {len(shard.tests)} tests, {time.monotonic() - start:.1f} s", flush=True)
    return verdict


def run(shards: list[Shard], jobs: int, seconds: float, logs: Path) -> bool:
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir(parents=True)
    deadline = time.monotonic() + seconds
    shards = sorted(shards, key=lambda shard: (shard.turn, -len(shard.tests)))

    def check(number: int) -> Verdict:
        shard = shards[number]
        return run_shard(shard, logs / f"{shard.tool}-{shard.program.name}-{number}.log", deadline)

    verdicts: list[Verdict] = []
    for turn in Turn:
        with ThreadPoolExecutor(1 if turn == Turn.ALONE else jobs) as pool:
            verdicts += pool.map(check, [number for number, shard in enumerate(shards) if shard.turn == turn])

    counts: Counter[str] = Counter()
    for shard, verdict in zip(shards, verdicts, strict=True):
        counts[f"{verdict.value} under {shard.tool}"] += len(shard.tests)
        for test in shard.tests if verdict == Verdict.UNFINISHED else []:
            print(f"unfinished under {shard.tool}: {test}")
    print(*(f"{count} tests {outcome}" for outcome, count in sorted(counts.items())), f"Logs: {logs}", sep="\n")
    return Verdict.CLEAN in verdicts and set(verdicts) <= {Verdict.CLEAN, Verdict.SKIPPED}


def build_for(tool: str, build: Path, targets: list[str], jobs: int) -> None:
    """No kernel will run, so they are compiled only as far as PTX."""
    flags = ["-O1", "-g1", *HOST_TOOLS[tool]]
    settings = {
        "CMAKE_BUILD_TYPE": "None",
        "CMAKE_CXX_FLAGS": " ".join(flags),
        "CMAKE_CUDA_FLAGS": " ".join(f"-Xcompiler={flag}" for flag in flags),
        "CMAKE_EXE_LINKER_FLAGS": " ".join([*HOST_TOOLS[tool], "-Wl,--as-needed"]),  # or NVRTC needs the driver
        "CMAKE_CUDA_ARCHITECTURES": "75-virtual",
        "PITCHKIT_BUILD_SAMPLES": "OFF",
    }
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["cmake", "-S", ROOT, "-B", build, "--log-level=WARNING", *definitions], check=True)
    subprocess.run(["cmake", "--build", build, "--parallel", str(jobs), "--target", *targets], check=True)


def main() -> int:
    sources = [*ROOT.glob("tests/*/*.cpp"), *ROOT.glob("tests/*/*.cu")]
    every_folder = sorted({source.parent.name for source in sources} - {"support"})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["gpu", "host"])
    parser.add_argument("--tools", nargs="+", choices=[*GPU_TOOLS, *HOST_TOOLS], help="by default, all of the mode's")
    parser.add_argument("--folders", nargs="+", default=every_folder, help="the folders of tests/ to run")
    parser.add_argument("--tests", type=re.compile, default="", metavar="REGEX", help="only the tests with such names")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="holds tests/test_*; gets sanitize/")
    parser.add_argument("--jobs", type=int, default=CORES, help="how many processes run at once")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth of a test's random trials")
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop then, and name the unfinished tests")
    options = parser.parse_args()
    own_tools = list(GPU_TOOLS if options.mode == "gpu" else HOST_TOOLS)
    if not set(options.tools or []) <= set(own_tools) or min(options.every, options.jobs) < 1:
        parser.error(f"the tools of this mode are {', '.join(own_tools)}; --every and --jobs start at 1")

    os.environ["PITCHKIT_EVERY_NTH_TRIAL"] = str(options.every)
    if options.mode == "gpu":
        os.environ["PITCHKIT_REQUIRE_GPU"] = "1"
    else:
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
        os.environ["ASAN_OPTIONS"] = os.environ["TSAN_OPTIONS"] = "allocator_may_return_null=1"

    programs = [f"test_{folder}" for folder in options.folders]
    shards: list[Shard] = []
    for tool in options.tools or own_tools:
        build = options.build.resolve()
        if tool in HOST_TOOLS:
            build = build / "sanitize" / tool
            build_for(tool, build, programs, options.jobs)
        shards += [shard for program in programs for shard in shards_of(build / "tests" / program, tool, options.tests)]
    return 0 if run(shards, options.jobs, options.seconds, options.build / "sanitize" / "logs") else 1


if __name__ == "__main__":
    sys.exit(main())
