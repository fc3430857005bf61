"""Time and peak memory of the commands, as ratios from one run: `python -m benchmarks.speed VIDEO [PART...]`.

analyze   the whole recording, beside the plain yardstick and bare decoding
sizes     its start as a 10 s clip, and at 480p, 1080p and 4K
length    its memory when it is slowed down to ten hours
results   report, export, agree and compare, on made-up lessons of the usual size and of ten times that
learning  train, evaluate and discover, on 60 and 600 of its frames
"""

import argparse
import multiprocessing
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import av

from benchmarks.timing import Cost, as_command, measure, print_header, print_row, through_python
from lessonlens.perception.store import cache_folder

SHORT_S, LONG_S = 15, 45  # the yardstick's cost is linear in length, so two cuts give it for any length
DECODE = "import av, sys; v = av.open(sys.argv[1]); v.streams.video[0].thread_type = 'AUTO'; all(v.decode(video=0))"
EXPORTS = {"eaf": "eaf", "boris": "boris", "copus": "csv", "label-studio": "json", "vtt": "vtt", "xlsx": "xlsx"}

Timings = Iterator[tuple[str, Cost, Cost]]  # a job, as a command and through Python


def make(kind: str, *arguments: object) -> None:
    """In another process, as a command's peak memory starts from that of the process that starts it."""
    process = multiprocessing.Process(target=_make, args=(kind, *arguments))
    process.start()
    process.join()


def _make(kind: str, *arguments: object) -> None:
    from benchmarks import inputs

    getattr(inputs, kind)(*arguments)


class Benchmark:
    def __init__(self, video: Path, work: Path, *, students: bool) -> None:
        self._video, self._work, self._students = video, work, students
        self._flags = [] if students else ["--no-students"]

    def analyze(self) -> None:
        self._analysed(self._video, "--to", 2)  # prepares the models, and warms the disk cache
        short, long = (measure("-m", "benchmarks.plain", self._video, s, *self._flags) for s in (SHORT_S, LONG_S))
        with av.open(self._video) as video:
            share = (video.duration / av.time_base - SHORT_S) / (LONG_S - SHORT_S)
        plain_s, decoding = short.seconds + share * (long.seconds - short.seconds), measure("-c", DECODE, self._video)
        python = through_python("analyze", self._video, str(self._work), students=self._students, again=True)
        print_header("Run", "Time, s", "Times faster than plain", "Times decoding", "Peak MB")
        for name, cost in (("Command", self._analysed(self._video)), ("Python", python)):
            print_row(name, cost.seconds, plain_s / cost.seconds, cost.seconds / decoding.seconds, round(cost.peak_mb))

    def sizes(self) -> None:
        print_header("Picture", "Length, s", "Time, s", "Times decoding", "Peak MB")
        for height, seconds in ((720, 10), (480, 60), (1080, 60), (2160, 20)):
            make("resized_copy", self._video, copy := self._work / f"{height}.mp4", height, seconds)
            cost, decoding = self._analysed(copy), measure("-c", DECODE, copy)
            print_row(f"{height}p", seconds, cost.seconds, cost.seconds / decoding.seconds, round(cost.peak_mb))

    def length(self) -> None:
        make("slowed_copy", self._video, copy := self._work / "slowed.mp4", 10 * 3600)
        short, long = (self._analysed(copy, "--to", end).peak_mb for end in ("10:00", "9:59:00"))
        print_header("Peak MB at ten minutes", "At ten hours", "Growth")
        print_row(round(short), round(long), f"{long / short - 1:.0%}")

    def results(self) -> None:
        self._at_two_sizes(self._results)

    def learning(self) -> None:
        self._at_two_sizes(self._learning)

    def _analysed(self, video: Path, *options: object) -> Cost:
        return as_command("analyze", video, "--out", self._work, "--again", *self._flags, *options)

    def _at_two_sizes(self, jobs: Callable[[Path, int], Timings]) -> None:
        usual, large = (list(jobs(Path(tempfile.mkdtemp(dir=self._work)), scale)) for scale in (1, 10))
        print_header("Command", "Time, s", "Python, times that", "Ten times the size, times that", "Peak MB of both")
        for (name, command, python), (_, grown, _) in zip(usual, large, strict=True):
            ratios = python.seconds / command.seconds, grown.seconds / command.seconds
            print_row(name, command.seconds, *ratios, f"{command.peak_mb:.0f}, {grown.peak_mb:.0f}")

    def _results(self, work: Path, scale: int) -> Timings:
        make("made_up_lessons", work, scale)
        lesson, other, term = work / "lesson", work / "other", work / "term"
        yield "report", as_command("report", lesson), through_python("write_report", lesson)
        for to, suffix in EXPORTS.items():
            file = work / f"{to}.{suffix}"
            command = as_command("export", lesson, "--to", to, "--out", file)
            yield f"export to {to}", command, through_python("export", lesson, to, file, force=True)
            yield f"agree with {to}", as_command("agree", other, file), through_python("agree", other, file)
        command = as_command("compare", term, "--out", work / "term.html")
        yield "compare", command, through_python("compare", term, work / "term.html", force=True)

    def _learning(self, work: Path, scale: int) -> Timings:
        make("labelled_photos", self._video, photos := work / "photos", 60 * scale)
        (work / "models").symlink_to(cache_folder() / "models")
        os.environ["LESSONLENS_CACHE"] = str(work)
        through_python("train", photos, subject="frame")  # prepares the models

        def cold(run: Callable[..., Cost], *arguments: object, **options: object) -> Cost:
            shutil.rmtree(work / "features", ignore_errors=True)
            return run(*arguments, **options)

        for name, out in (("train", "model"), ("discover", "found")):
            command = cold(as_command, name, photos, "--out", work / out, "--subject=frame")
            yield name, command, cold(through_python, name, photos, work / f"{out}-2", subject="frame")
        model = work / "model"
        yield "evaluate", cold(as_command, "evaluate", model, photos), cold(through_python, "evaluate", model, photos)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video", type=Path, help="an MP4 file of at least a minute")
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default all")
    parser.add_argument("--no-students", action="store_true")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as work:
        benchmark = Benchmark(args.video, Path(work), students=not args.no_students)
        for part in args.parts or ("analyze", "sizes", "length", "results", "learning"):
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
