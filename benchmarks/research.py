"""Time `report`, `export`, `agree` and `compare` on made-up lessons: `python -m benchmarks.research`.

Each command runs in a process of its own, as a user would run it. The exit status is 1 if one is over its limit.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from lessonlens.publish import save_lesson
from tests.lessons import plausible_lesson, with_class

EXPORTS = {
    "eaf": "a.eaf",
    "boris": "a.boris",
    "copus": "copus.xlsx",
    "label-studio": "a.json",
    "vtt": "a.vtt",
    "xlsx": "a.xlsx",
}
LIMIT_S, COMPARE_LIMIT_S = 3, 15


def run(title: str, *arguments: object) -> float:
    """Print the command's wall time, CPU time and peak memory, and return the first."""
    command = [sys.executable, "-m", "lessonlens", *map(str, arguments)]
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet), 0)
    wall_s = time.perf_counter() - started
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    print(f"| {title} | {wall_s:.2f} | {usage.ru_utime + usage.ru_stime:.2f} | {usage.ru_maxrss / 1024:.0f} |")
    return wall_s


def make_lessons(work: Path, hours: float, seats: int, n_lessons: int) -> None:
    save_lesson(with_class(plausible_lesson(3600 * hours, name="long"), seats), work)
    save_lesson(plausible_lesson(3600 * hours, seed=1, name="other"), work)
    for n in range(n_lessons):
        if n < 10:
            details = {"date": f"2025-03-{n + 1:02}", "teacher_code": f"T{n % 3}", "name": str(n)}
            save_lesson(with_class(plausible_lesson(2700, seed=n, **details), 30, seed=n), work / "term")
        else:
            shutil.copytree(work / "term" / str(n % 10), work / "term" / str(n))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=3, help="of the long lesson")
    parser.add_argument("--seats", type=int, default=100, help="in the long lesson")
    parser.add_argument("--lessons", type=int, default=200, help="to compare, each of 45 minutes and 30 seats")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        long, other = work / "long", work / "other"
        with ProcessPoolExecutor(1) as pool:  # a command's peak memory would otherwise include this
            pool.submit(make_lessons, work, options.hours, options.seats, options.lessons).result()
        print("| Command | Wall (s) | CPU (s) | Memory (MB) |\n|---|---|---|---|")
        times = [run("report", "report", long)]
        for to, name in EXPORTS.items():
            times.append(run(f"export to {to}", "export", long, "--to", to, "--out", work / name))
            times.append(run(f"agree with {to}", "agree", other, work / name, "--out", work / "agreement.html"))
        compare_s = run(f"compare {options.lessons} lessons", "compare", work / "term", "--out", work / "term.html")
    sys.exit(max(times) > LIMIT_S or compare_s > COMPARE_LIMIT_S)


if __name__ == "__main__":
    main()
