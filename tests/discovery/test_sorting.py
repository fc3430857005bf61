"""The method on made-up features. Tests are named after the rows of the fault table in docs/papers/stna.md."""

from pathlib import Path

import numpy as np
import pytest
from colour_clips import coloured
from recordings import write_video

import lessonlens
from lessonlens.discovery import fitting, sorting
from lessonlens.discovery.clustering import is_right
from lessonlens.discovery.method import VARIANTS, build_method
from lessonlens.discovery.origins import NOWHERE, Origins, centred, origins_of
from lessonlens.discovery.sorting import sort_samples
from lessonlens.discovery.views import view_of
from lessonlens.learning.clips import ClipCutter, Sampling
from lessonlens.learning.samples import Example, Footage, Sample
from lessonlens.media import open_recording
from lessonlens.networks.stna import UNLABELLED
from lessonlens.perception.encoder import unit

UCF9 = Path(__file__).parents[3] / "shared/data/ucf9"


def blobs(each=20, noise=0.05):
    """Six classes, of which half of the first three is labelled."""
    truth = np.repeat(np.arange(6), each)
    features = np.eye(32)[truth, None] + noise * np.random.default_rng(0).normal(size=(len(truth), 2, 32))
    return unit(features), truth, np.where((truth < 3) & (np.arange(len(truth)) % 2 == 0), truth, UNLABELLED)


def sort(features, labels, k=None, *, rooms=None, variant="full", **settings):
    nowhere, own = np.full(len(labels), NOWHERE), np.arange(len(labels))
    origins = Origins(nowhere if rooms is None else rooms, nowhere, own, own)
    return sort_samples(
        features, labels, origins, build_method({"epochs": 2}, "laptop", variant, settings), k, progress=False
    )


@pytest.mark.parametrize("variant", VARIANTS)
def test_s3_k_is_not_the_first_best_cut(variant):
    features, truth, labels = blobs()
    found = sort(features, labels, variant=variant)
    assert max(found.curve, key=lambda cut: cut.accuracy).k < 6
    assert sorted(found.classes) == [UNLABELLED] * 3 + [0, 1, 2]
    assert is_right(found.clusters, truth).all()


def test_without_labels_the_silhouette_chooses_and_the_limit_is_named():
    features, truth, labels = blobs()
    labels[:] = UNLABELLED
    assert is_right(sort(features, labels).clusters, truth).all()
    assert "most that was tried" in sort(features, labels, k_max=4).warnings[0]


def test_s4_one_match_serves_old_and_new_classes():
    truth = np.repeat([0, 1], 10)
    right = is_right(np.zeros(20, int), truth)
    assert (right.mean(), right[:10].mean() + right[10:].mean()) == (0.5, 1)
    clusters = np.repeat([0, 1, 2], [7, 4, 9])
    assert is_right(clusters, truth).sum() == is_right(2 - clusters, truth).sum() == 16


def test_s7_the_bank_follows_the_head_without_gradients(monkeypatch):
    banks, forward = [], fitting.Objective.forward
    monkeypatch.setattr(fitting.Objective, "forward", lambda self, rows: banks.append(self.bank) or forward(self, rows))
    features, _, labels = blobs()
    sort(features, np.full_like(labels, UNLABELLED), epochs=3)
    assert len({bank.vectors.cpu().numpy().tobytes() for bank in banks}) == 3 < len(banks)


def test_s8_a_view_is_drawn_once_for_all_its_frames(tmp_path):
    path = write_video(tmp_path / "still.mp4", seconds=3, fps=1, draw=lambda _: coloured("red", 0))
    sample = Sample(Footage(open_recording([path])), 0, 3)
    still = np.repeat(ClipCutter(Sampling(frames=1)).cut(sample, (32, 32), stretched=True), 4, axis=0)
    views = [view_of(sample, number) for number in (1, 2)]
    first, second = (view.disturbance.applied_to(still) for view in views)
    assert (first == first[0]).all()
    assert (second == second[0]).all()
    assert (first != second).any()
    assert views[0].start_s != views[1].start_s
    assert views[0].key == view_of(sample, 1).key


@pytest.mark.parametrize("kind", ["clip", "resnet"])
def test_s9_encoders_of_other_widths_run_and_stay_as_they_are(kind, photos, options, tiny):
    weights = Path(tiny(kind), "model.safetensors")
    before = weights.read_bytes()
    found = lessonlens.discover(
        photos / "footage", **options | {"encoder": tiny(kind), "views": 2, "phrases": True, "k": 3}
    )
    assert {found.excerpts[row].path.name[:4] for row in found.categories[0].members} == {"blue"}
    assert (found.categories[0].suggestion is None) == (kind == "resnet")
    assert weights.read_bytes() == before


@pytest.mark.skipif(not UCF9.exists(), reason="needs the evaluation data in ../shared")
def test_s10_frozen_features_and_ward_sort_ucf9():
    # The test clips, by one frame each, to keep it short.
    found = lessonlens.discover(UCF9 / "test", subject="frame", variant="frozen", k=9, frames=1, progress=False)
    rows = [
        (number, found.excerpts[row].path.parent.name)
        for number, one in enumerate(found.categories)
        for row in one.members
    ]
    clusters, names = zip(*rows, strict=True)
    assert is_right(np.array(clusters), np.unique(names, return_inverse=True)[1]).mean() > 0.85


def test_s11_labels_in_the_inputs_change_nothing(photos, options, tmp_path):
    files, results = sorted((photos / "footage").iterdir()), []
    for seed in (0, 1):
        hidden = np.random.default_rng(seed).permutation([file.name.split("-")[0] for file in files])
        table = tmp_path / "footage.csv"
        table.write_text(
            "file,label\n" + "".join(f"{file},{label}\n" for file, label in zip(files, hidden, strict=True))
        )
        results.append(lessonlens.discover(table, **options))
    assert results[0] == results[1]


def test_s11_the_untrained_head_wins_when_training_only_harms():
    features, _, labels = blobs()
    assert sort(features, labels).epoch > 0
    harmed = sort(features, labels, rate=100, beta=0, frozen_share=0, cluster_on="embeddings")
    assert harmed.epoch == 0
    assert np.allclose(harmed.vectors, features[:, 0], atol=1e-6)


def test_s12_rooms_are_warned_of_and_centring_recovers_the_classes():
    features, truth, labels = blobs(each=40)
    rooms = np.arange(len(truth)) // 2 % 4
    features = features + 4 * np.eye(32, dtype="float32")[rooms + 10, None]
    assert "follow the room" in sort(unit(features), labels, 6, rooms=rooms, variant="frozen").warnings[0]
    found = sort(unit(centred(features, rooms)), labels, rooms=rooms)
    assert is_right(found.clusters, truth).all()
    assert found.warnings == []


def test_s12_small_rooms_and_rooms_of_one_known_class_are_not_centred(photos):
    footage = Footage(open_recording([photos / "footage/red-3.png"]))
    left, right = (Sample(footage, 0, 0, (x, 0, x + 0.3, 0.5)) for x in (0, 0.5))
    examples = [Example(left, (), "small")] * 9 + [Example(left, ("a",), "alike")] * 10
    examples += [Example(left, (), "large"), Example(right, (), "large")] * 5
    origins = origins_of(examples, "student")
    assert (origins.rooms != NOWHERE).tolist() == [False] * 19 + [True] * 10
    assert origins.seats.tolist() == [NOWHERE] * 19 + [0, 1] * 5


def test_photos_without_a_group_share_a_room_by_their_colours(photos):
    files = [photos / f"footage/{colour}-{number}.png" for number in (3, 4) for colour in ("red", "blue")]
    samples = [Sample(Footage(open_recording([file])), 0, 0, (0, 0, 1, 1)) for file in files]
    assert origins_of([Example(sample, ()) for sample in samples * 5], "student").rooms.tolist() == [0, 1] * 10


def test_s13_no_recording_is_both_held_out_and_learned_from():
    _, _, labels = blobs()
    recordings = np.arange(len(labels)) // 4
    held = fitting.validation_rows(recordings, labels, 0)
    assert set(labels[held]) == set(labels)
    assert set(recordings[held]).isdisjoint(recordings[~held])


def test_a_large_set_is_sorted_through_a_tree_of_a_part(monkeypatch):
    sizes, tree = [], sorting.Tree
    monkeypatch.setattr(sorting, "Tree", lambda vectors: sizes.append(len(vectors)) or tree(vectors))
    features, truth, labels = blobs(each=500)
    labels[4:500] = UNLABELLED  # a known class with two examples
    found = sort(features, labels, most_samples=150)
    assert sizes == [150]
    assert is_right(found.clusters, truth).all()
    assert found.classes[found.clusters[0]] == 0
