import json
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from colour_clips import coloured, quick_options, write_classes
from recordings import write_photo, write_video
from sklearn.metrics import accuracy_score, f1_score

import lessonlens
from lessonlens.errors import DataError
from lessonlens.learning.calibration import NO_ANSWER, Calibration
from lessonlens.learning.confusion import confusion_svg
from lessonlens.learning.metrics import figures


def scored(truth, answers, recordings=None, labels="abc"):
    recordings = np.arange(len(truth)) if recordings is None else recordings
    return figures(list(labels), np.eye(len(labels), dtype=bool)[truth], np.array(answers), recordings)


def test_a14_a_constant_answer_on_90_to_10_data():
    result = scored([0] * 90 + [1] * 10, [0] * 100)
    assert (result.accuracy, round(result.macro_f1, 2)) == (0.9, 0.47)
    assert (result.commonest_label_accuracy, result.commonest_label_macro_f1) == (result.accuracy, result.macro_f1)
    assert result.per_class["b"].model_dump() == {"n": 10, "precision": None, "recall": 0, "f1": 0}


def test_a3_figures_match_scikit_learn_with_uncertain_as_wrong():
    rng = np.random.default_rng(0)
    truth, answers = rng.integers(3, size=200), rng.integers(-1, 3, size=200)
    result = scored(truth, answers)
    assert result.accuracy == pytest.approx(accuracy_score(truth, answers))
    assert result.macro_f1 == pytest.approx(f1_score(truth, answers, labels=[0, 1, 2], average="macro"))
    assert result.coverage == np.mean(answers != NO_ANSWER)
    assert result.confusion["c"]["uncertain"] == np.sum((truth == 2) & (answers == NO_ANSWER))


def test_either_of_two_labels_is_right():
    assert figures("ab", np.ones((2, 2), bool), np.array([0, 1]), np.zeros(2)).accuracy == 1


def test_intervals_resample_recordings_and_not_their_chunks():
    truth, answers = np.zeros(400, int), np.arange(400) // 200
    assert np.ptp(scored(truth, answers).accuracy_interval) < 0.12
    assert np.ptp(scored(truth, answers, np.arange(400) // 100).accuracy_interval) >= 0.75
    assert scored(truth, answers, np.zeros(400)).accuracy_interval is None


@pytest.mark.parametrize("calibration", [Calibration(), Calibration(threshold=0)])
@pytest.mark.parametrize("n_labels", [2, 11])
def test_t12_t18_a3_flat_logits_are_uncertain_and_others_give_one_label(calibration, n_labels):
    logits = torch.zeros(3, n_labels)
    logits[1, :2], logits[2], logits[2, 0] = torch.tensor([5.0, 9]), -9, -3
    probabilities = calibration.probabilities(logits)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert calibration.answers(probabilities).tolist() == [NO_ANSWER, 1, 0]


def test_t18_the_threshold_lies_where_validation_answers_turn_wrong():
    logits = torch.zeros(120, 5)
    logits[:100, 0], logits[100:, 1] = 5, torch.linspace(0.1, 0.3, 20)
    calibration = Calibration.fitted(logits, np.eye(5, dtype=bool)[[0] * 120], np.ones(120, np.float32))
    assert calibration.answers(calibration.probabilities(logits)).tolist() == [0] * 100 + [NO_ANSWER] * 20


def test_the_command_prints_figures_and_draws_the_confusion(classes, other_classes, tiny, tmp_path, lessonlens_command):
    lessonlens.train(classes, tmp_path, **quick_options("linear", tiny))
    status, output, _ = lessonlens_command("evaluate", tmp_path, other_classes, "--json", "--robustness")
    result = json.loads(output)
    assert (status, result["accuracy"], result["macro_f1"], result["rmse"], result["warnings"]) == (0, 1, 1, None, [])
    assert [len(row) for row in result["robustness"]["by_strength"].values()] == [3] * 4
    assert "green" in (tmp_path / "confusion.svg").read_text()
    assert "Always “blue”" in lessonlens_command("evaluate", tmp_path, other_classes)[1]


def test_it_warns_of_training_data_and_of_unknown_labels(classes, tiny, tmp_path):
    model = lessonlens.train(classes, **quick_options("linear", tiny))
    renamed = write_classes(tmp_path / "copy", {"red": "RED", "blue": "navy"}, groups=2)
    result = lessonlens.evaluate(model, renamed, progress=False)
    assert "4 of these 4 recordings were in the model's training set" in result.warnings[0]
    assert ("'navy'" in result.warnings[1], result.accuracy) == (True, 0.5)
    same_rooms = write_classes(tmp_path / "photos", photos=True)
    assert "4 of these groups" in lessonlens.evaluate(model, same_rooms, progress=False).warnings[0]
    with pytest.raises(DataError, match="no example of the model's labels"):
        lessonlens.evaluate(model, write_classes(tmp_path / "other", {"red": "x"}, groups=1), progress=False)


def test_a4_labels_drawn_at_random_per_video_score_chance_when_left_out(tiny, tmp_path):
    for video in range(12):
        look = np.random.default_rng(video).integers(0, 256, (4, 4, 3), np.uint8).repeat(8, 0).repeat(8, 1)
        (tmp_path / "abc"[video % 3]).mkdir(exist_ok=True)
        write_video(tmp_path / "abc"[video % 3] / f"{video}.mp4", seconds=9, fps=2, draw=lambda _, look=look: look)
    model = lessonlens.train(tmp_path, **quick_options("linear", tiny), freedom=100, rate=3e-3, validation_share=0)
    assert lessonlens.evaluate(model, tmp_path, progress=False).accuracy > 0.9
    left_out = lessonlens.evaluate(model, tmp_path, leave_one_out="video", progress=False)
    assert (left_out.folds, left_out.n, left_out.warnings) == (12, 36, ())
    assert left_out.accuracy <= 0.5


def test_cross_validation_finds_what_holds_in_every_group(classes, tiny):
    model = lessonlens.train(classes, **quick_options("linear", tiny))
    result = lessonlens.evaluate(model, classes, folds=2, progress=False)
    assert (result.folds, result.accuracy) == (2, 1)


def test_d10_ratings_give_rmse_and_r(tiny, tmp_path):
    rows = ["file,x1,y1,x2,y2,behaviour,rating"]
    for photo in range(4):
        write_photo(tmp_path / f"{photo}.png", np.hstack([coloured("red", photo), coloured("blue", photo)]))
        rows += [f"{photo}.png,0.1,0,0.3,0.5,phone,-0.8", f"{photo}.png,0.7,0.6,0.9,1,helping,{0.7 if photo else ''}"]
    (tmp_path / "truth.csv").write_text("\n".join(rows))
    (tmp_path / "codes.csv").write_text("label,description,weight\nhelping,helps a neighbour,0.7\n")
    options = quick_options("dual-branch", tiny) | {"subject": None, "epochs": 10, "validation_share": 0}
    model = lessonlens.train([tmp_path, tmp_path / "codes.csv"], **options)
    result = lessonlens.evaluate(model, tmp_path, progress=False)
    assert (model.description.facet, model.description.recipe.sampling.frames) == ("behaviour", 1)
    assert (result.rmse < 0.3, result.r > 0.95, result.accuracy_by_third) == (True, True, {"bottom": 1, "top": 1})


def test_labels_stay_text_in_the_picture():
    labels = ["<script>&", "板书", "bell\a"]
    picture = ElementTree.fromstring(confusion_svg({label: dict.fromkeys(labels, 1) for label in labels}))
    assert {"<script>&", "板书", "bell\ufffd"} <= {element.text for element in picture.iter()}
