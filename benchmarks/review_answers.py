"""How many errors 50 answers remove in a room that the model has not seen. The set's labels play the reviewer.

    python -m training DATA WORK
    python -m benchmarks.review_answers WORK

Each answer labels one box. Errors are counted, before and after relearning, on the boxes that were not asked about.
A run takes a random 85% of the room's boxes, as the queue would otherwise be the same every time.
"""

import argparse
from pathlib import Path

import numpy as np

from lessonlens.recognition.behaviour import CONTEXT, decide, with_shared_task
from lessonlens.recognition.heads import Head
from lessonlens.recognition.prompts import prompt_heads
from lessonlens.review.learner import Answers, Learner, reduce
from lessonlens.review.lesson_routes import BATCH
from training.fitting import Examples
from training.student_heads import fit_behaviour

ROOMS = ("student-rooms/B", "student-rooms/C", "hall")
ANSWERS, SHARE = 50, 0.85


def review(room: Examples, head: Head, rng: np.random.Generator, *, queue: bool) -> tuple[float, float]:
    """The error rate before and after."""
    room = room[rng.random(len(room.labels)) < SHARE]
    kept, everyone = room.features[:, :-CONTEXT].astype(np.float16), np.arange(len(room.labels))
    said = head.probabilities(room.features)
    for file in np.unique(room.files):
        said[room.files == file] = with_shared_task(said[room.files == file], head.labels)
    learner = Learner.starting_from(reduce(lambda rows: kept[rows].astype(np.float32), everyone)[1], said)
    truth = np.array([head.labels.index(label.partition("|")[0]) for label in room.labels])
    asked = [] if queue else rng.permutation(everyone)[:ANSWERS].tolist()

    def answers() -> Answers:
        return Answers(np.array(asked, int), truth[asked], np.ones(len(asked)))

    while len(asked) < ANSWERS:
        asked += learner.questions(learner.probabilities(answers()), answers(), [], BATCH)

    def error_rate(probabilities: np.ndarray) -> float:
        guesses = decide(probabilities, head.labels)[0]
        wrong = [guess not in label.split("|") for guess, label in zip(guesses, room.labels, strict=True)]
        return float(np.delete(wrong, asked).mean())

    return error_rate(said), error_rate(learner.probabilities(answers()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="the folder that `python -m training` filled")
    parser.add_argument("--runs", type=int, default=10)
    args = parser.parse_args()
    examples, distance = (Examples(**np.load(args.work / f"{name}.npz")) for name in ("behaviour", "distance"))
    print("| Room | Boxes | Order | Wrong before | Wrong after | Errors removed |\n|---|---|---|---|---|---|")
    for name in ROOMS:
        room = examples[examples.groups == name]
        head = fit_behaviour(*(one[one.groups != name] for one in (examples, distance)), prompt_heads()["behaviour"])
        for order in ("queue", "random"):
            runs = [review(room, head, np.random.default_rng(run), queue=order == "queue") for run in range(args.runs)]
            before, after = np.transpose(runs)
            removed = 1 - after / before
            print(
                f"| `{name}` | {len(room.labels)} | {order} | {before.mean():.1%} | {after.mean():.1%} | "
                f"{removed.mean():.0%} ± {removed.std():.0%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
