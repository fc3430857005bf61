"""Time `analyze` beside the plain yardstick and bare decoding, all in one run.

    python -m benchmarks.speed lecture.mp4 --no-students
    python -m benchmarks.speed lecture.mp4 --sizes

`--sizes` also times the start of the recording at 480p, 1080p and 4K, a 10 s clip, and the Python API.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av

from lessonlens.media import open_recording

SHORT_S, LONG_S = 15, 45  # the yardstick's cost is linear in length, so two cuts give it for any length
DECODE = "import av, sys; v = av.open(sys.argv[1]); v.streams.video[0].thread_type = 'AUTO'; all(v.decode(video=0))"
THROUGH_PYTHON = "import lessonlens, sys; lessonlens.analyze(sys.argv[1], students='--no-students' not in sys.argv)"


def measure(*arguments: object) -> tuple[float, float]:
    """Wall seconds and peak megabytes of a Python process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def resized_copy(source: Path, target: Path, height: int, seconds: float) -> Path:
    with av.open(source) as reader, av.open(target, "w") as writer:
        video = reader.streams.video[0]
        stream = writer.add_stream("libx264", video.average_rate, {"preset": "veryfast"})
        old, new = video.codec_context, stream.codec_context
        new.height, new.width = height, 2 * round(height * old.width / old.height / 2)
        for frame in reader.decode(video):
            if frame.time >= seconds:
                break
            writer.mux(stream.encode(frame))
        writer.mux(stream.encode())
    return target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video", type=Path, help=f"a recording of at least {LONG_S} s")
    parser.add_argument("--sizes", action="store_true")
    args, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        analyze = ["-m", "lessonlens", "analyze", "--out", scratch, "--again", *options]
        measure(*analyze, args.video, "--to", 2)  # prepares the models, and warms the disk cache
        short, long = (measure("-m", "benchmarks.plain", args.video, cut, *options)[0] for cut in (SHORT_S, LONG_S))
        runs = [("command", args.video, [*analyze, args.video])]
        if args.sizes:
            runs.append(("Python", args.video, ["-c", THROUGH_PYTHON, args.video, *options]))
            for height, seconds in ((720, 10), (480, 60), (1080, 60), (2160, 20)):
                copy = resized_copy(args.video, Path(scratch, f"{height}.mp4"), height, seconds)
                runs.append((f"{height}p", copy, [*analyze, copy]))
        print("| Run | Length, s | Time, s | Times faster than plain | Times decoding | Peak MB |\n" + "|---" * 6 + "|")
        for name, video, arguments in runs:
            length = open_recording([video]).duration_s
            plain = short + (long - short) * (length - SHORT_S) / (LONG_S - SHORT_S)
            (seconds, peak), (decoding, _) = measure(*arguments), measure("-c", DECODE, video)
            faster = f"{plain / seconds:.1f}" if video == args.video else ""
            print(
                f"| {name} | {length:.0f} | {seconds:.1f} | {faster} | {seconds / decoding:.1f} | {peak:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
