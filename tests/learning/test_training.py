import json
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from colour_clips import COLOURS, quick_options, write_classes, write_colours
from tiny_encoders import TIMESFORMER_FRAMES

import lessonlens
from lessonlens.errors import DataError, ModelError, UsageError
from lessonlens.learning import loop
from lessonlens.learning import model as model_folder
from lessonlens.learning.classifier import Classifier, Dimensions
from lessonlens.learning.fitting import fit
from lessonlens.learning.labels import Label
from lessonlens.learning.model import load_model
from lessonlens.learning.recipe import ARCHITECTURES, PRESETS, build_recipe
from lessonlens.learning.splits import held_out
from lessonlens.learning.targets import Targets
from lessonlens.perception.backbone import Backbone


def same_weights(first, second):
    pairs = zip(first.classifier.state_dict().values(), second.classifier.state_dict().values(), strict=True)
    return all(torch.equal(*pair) for pair in pairs)


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_every_network_learns_and_is_the_same_after_saving_and_loading(arch, classes, other_classes, tiny, tmp_path):
    model = lessonlens.train(classes, tmp_path, **quick_options(arch, tiny))
    loaded = load_model(tmp_path)
    assert loaded.description == model.description
    assert (loaded.labels, loaded.description.architecture) == (sorted(COLOURS), arch)
    assert {path.suffix for path in tmp_path.glob("[!.]*")} == {".json", ".safetensors"}
    assert lessonlens.evaluate(tmp_path, other_classes, progress=False).accuracy == 1

    frames, rng = loaded.description.recipe.sampling.frames, np.random.default_rng(0)
    shapes = {"pixels": (16, 24, 3), "semantics": (16,), "motion": (24,), "times_s": ()}
    shapes |= {"low": (8, 8, 24), "middle": (4, 4, 24), "high": (2, 2, 24)}
    inputs = {name: rng.random((3, frames, *shape), np.float32) for name, shape in shapes.items()}
    inputs["height"] = rng.random(3)
    logits = loaded.classifier.predict(inputs).logits
    assert logits.shape == (3, len(COLOURS))
    assert torch.equal(logits, model.classifier.predict(inputs).logits)
    torch.testing.assert_close(
        loaded.classifier.predict(inputs, np.array([1])).logits, logits[1:2], atol=1e-3, rtol=1e-3
    )
    for output in loaded.classifier(loaded.classifier.batch(inputs, np.arange(3))):
        sum(part.square().sum() for part in output if part is not None).backward()
    assert [name for name, parameter in loaded.classifier.named_parameters() if parameter.grad is None] == []


def test_t7_t9_t12_timesformer_and_clip_with_the_papers_recipe(classes, tiny, tmp_path):
    options = quick_options("tbrnet", tiny) | {"backbone": tiny("timesformer"), "preset": "paper", "epochs": 10}
    description = lessonlens.train(classes, tmp_path, **options).description
    assert (description.recipe.sampling.frames, description.recipe.objective.loss) == (TIMESFORMER_FRAMES, "bce")
    assert lessonlens.evaluate(tmp_path, classes, progress=False).accuracy > 0.6


def test_t9_encoders_in_the_wrong_role_are_explained(classes, tiny):
    for kind, message in (("dinov2", "no text tower"), ("timesformer", "reads clips")):
        with pytest.raises(ModelError, match=message):
            lessonlens.train(classes, **quick_options("tbrnet", tiny) | {"encoder": tiny(kind)})


def test_t8_no_preset_names_timesformer():
    recipes = [build_recipe(arch, "teacher", preset) for arch in ARCHITECTURES for preset in PRESETS]
    assert "timesformer" not in str(recipes).lower()


def test_a10_the_papers_optimisers():
    optimiser = build_recipe("3dcnn", "frame", "paper").schedule.optimiser_for(torch.nn.Linear(1, 1))
    assert type(optimiser) is torch.optim.Adam
    assert [optimiser.defaults[key] for key in ("lr", "betas", "eps", "weight_decay")] == [1e-3, (0.9, 0.999), 1e-7, 0]
    rates = [build_recipe("tbrnet", "frame", "paper").schedule.rate_at(epoch) for epoch in (0, 5, 9.99, 10, 20, 30)]
    assert rates == pytest.approx([5e-5, 2.5e-5, 0, 5e-5, 2.5e-5, 5e-5], abs=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"arch": "resnet"}, "Choose from: linear, tbrnet"),
        ({"subject": "pupil"}, "subject: .*'student'"),
        ({"cca": False}, "linear has no setting 'cca'"),
        ({"epochs": 0}, "epochs: "),
        ({"arch": "3dcnn", "encoder": "any"}, "3dcnn has no encoder"),
    ],
)
def test_a_wrong_option_is_explained(classes, options, message):
    with pytest.raises(UsageError, match=message):
        lessonlens.train(classes, **options)


def test_t11_a_second_run_calls_no_encoder_and_the_seed_decides_the_weights(classes, tiny, monkeypatch):
    first = lessonlens.train(classes, **quick_options("cnn-lstm", tiny))
    monkeypatch.setattr(Backbone, "describe", None)
    assert same_weights(first, lessonlens.train(classes, **quick_options("cnn-lstm", tiny)))
    assert not same_weights(first, lessonlens.train(classes, **quick_options("cnn-lstm", tiny), seed=1))


def test_t17_d14_a4_a_split_keeps_units_whole_and_every_label_learnable():
    rng = np.random.default_rng(0)
    units = rng.integers(20, size=400)
    labels = np.where(units == 7, 3, rng.integers(3, size=400))  # label 3 has one unit
    for seed in range(5):
        held = held_out(units, np.eye(4, dtype=bool)[labels], 0.2, seed)
        assert set(units[held]).isdisjoint(units[~held])
        assert (set(labels[held]), set(labels[~held])) == ({0, 1, 2}, {0, 1, 2, 3})
        assert 0.15 < held.mean() < 0.25


def test_with_two_groups_files_are_held_out_and_that_is_said(tiny, tmp_path, lessonlens_command):
    data = write_classes(tmp_path / "data", groups=2, photos=True)
    options = ["--subject", "frame", "--encoder", tiny("clip"), "--set", "refit=false", "--set", "mirror=true"]
    status, _, messages = lessonlens_command("train", data, "--out", tmp_path / "model", *options)
    assert (status, "flatters" in messages, "refitted on everything" in messages) == (0, True, True)
    model = load_model(tmp_path / "model")
    assert (model.description.validation.by, model.description.examples) == ("files", 6)
    settings = {"encoder": tiny("clip"), "mirror": True, "validation_share": 0}
    everything = lessonlens.train(data, subject="frame", progress=False, **settings)
    assert same_weights(model, everything)


def test_a4_one_video_gives_a_model_and_no_held_out_score(tiny, tmp_path, caplog):
    write_colours(tmp_path / "a.mp4", ("red", 6), ("blue", 6))
    (tmp_path / "truth.csv").write_text("file,start,end,label\na.mp4,0,6,red\na.mp4,6,12,blue\n")
    model = lessonlens.train(tmp_path, **quick_options("linear", tiny))
    assert model.description.validation is None
    assert "Too few recordings to split: 'blue', 'red'" in caplog.text
    with pytest.raises(DataError, match="holds one video"):
        lessonlens.evaluate(model, tmp_path, leave_one_out="video")


def test_a_single_class_is_refused_before_any_encoder_loads(tmp_path):
    with pytest.raises(DataError, match="only one class, 'red'"):
        lessonlens.train(write_classes(tmp_path, {"red": "red"}, groups=2), encoder="not/there")


def test_an_unreadable_clip_is_named_and_skipped(classes, tiny, tmp_path, caplog):
    data = shutil.copytree(classes, tmp_path / "data")
    (data / "red" / "broken.mp4").write_bytes(b"not a video")
    assert lessonlens.train(data, **quick_options("linear", tiny)).description.examples == 12
    assert "broken.mp4" in caplog.text


def test_a_list_of_classes_gives_a_zero_shot_model(tiny, tmp_path):
    (tmp_path / "codes.csv").write_text("Code;Description\nR;red\nB;blue\n")
    lessonlens.train(tmp_path / "codes.csv", tmp_path / "model", encoder=tiny("clip"))
    model = load_model(tmp_path / "model")
    prompts = model.encoders.prompts(model.description.recipe, model.description.labels, "action")
    answers = model.classifier.predict({"semantics": prompts[::-1, None].copy()}).logits.argmax(dim=1)
    assert [model.labels[answer] for answer in answers] == ["R", "B"]
    with pytest.raises(ModelError, match="cannot read descriptions"):
        lessonlens.train(tmp_path / "codes.csv", encoder=tiny("dinov2"))


def fit_on_features(features, labels, arch="linear", validation=None, **settings):
    recipe, count = build_recipe(arch, "frame", settings=settings), len(labels)
    targets = Targets(np.eye(2, dtype=bool)[labels], np.arange(count), np.arange(count), np.full(count, np.nan))
    return fit(
        lambda: Classifier(recipe, [Label(name="a"), Label(name="b")], Dimensions(encoder_widths=features.shape[-1:])),
        recipe,
        {"semantics": features},
        targets,
        training=np.setdiff1d(np.arange(count), [] if validation is None else validation),
        validation=validation,
        progress=False,
    )


def test_balance_recovers_a_rare_label():
    rng, labels = np.random.default_rng(0), (np.arange(1000) < 50).astype(int)
    features = rng.normal(labels[:, None, None], 1, (1000, 1, 2))

    def recall(balance):
        classifier = fit_on_features(features, labels, balance=balance, epochs=10, rate=5e-3).classifier
        return classifier.predict({"semantics": features[:50]}).logits.argmax(dim=1).float().mean()

    assert recall(0) < 0.3 < 0.65 < recall(1)


def test_training_stops_early_when_validation_gets_no_better(caplog):
    caplog.set_level(logging.DEBUG, "lessonlens.learning.loop")
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(80, 1, 20)), rng.integers(2, size=80)
    fitted = fit_on_features(*noise, "cnn-lstm", np.arange(40), epochs=200, patience=3, width=8, rate=0.05)
    assert len(caplog.records) == fitted.epochs + 3 < 50


def test_an_interrupted_run_leaves_the_old_model_and_resumes_to_the_same_weights(classes, tiny, tmp_path, monkeypatch):
    options = quick_options("3dcnn", tiny) | {"epochs": 4, "refit": False}
    old, unbroken = lessonlens.train(classes, tmp_path, **options, seed=1), lessonlens.train(classes, **options)
    save, epochs = loop._save, []

    def save_and_stop_once(*state):
        save(*state)
        epochs.append(state[-1].epoch)
        if epochs == [1, 2]:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_EVERY_S", 0)
    monkeypatch.setattr(loop, "_save", save_and_stop_once)
    with pytest.raises(KeyboardInterrupt):
        lessonlens.train(classes, tmp_path, **options)
    assert same_weights(load_model(tmp_path), old)
    lessonlens.train(classes, tmp_path, **options)
    assert epochs == [1, 2, 3, 4]
    assert same_weights(load_model(tmp_path), unbroken)
    assert len([*tmp_path.glob("*.safetensors"), *tmp_path.glob("*checkpoint*")]) == 1


def test_a_save_that_fails_halfway_leaves_the_old_model(classes, tiny, tmp_path, monkeypatch):
    old, replace = lessonlens.train(classes, tmp_path, **quick_options("linear", tiny)), Path.replace

    def full_disk(path, target):
        if target.name == "model.json":
            raise OSError(28, "No space left on device")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", full_disk)
    with pytest.raises(ModelError, match="No space left"):
        lessonlens.train(classes, tmp_path, **quick_options("linear", tiny), seed=1)
    assert same_weights(load_model(tmp_path), old)


def test_a_folder_of_other_files_is_not_written_into(classes):
    with pytest.raises(ModelError, match="holds other files"):
        lessonlens.train(classes, classes, subject="frame", progress=False)


def test_a_damaged_or_newer_model_folder_is_explained(classes, tiny, tmp_path):
    lessonlens.train(classes, tmp_path, **quick_options("linear", tiny))
    [weights], description = tmp_path.glob("*.safetensors"), tmp_path / "model.json"
    fields = json.loads(description.read_text())
    for content, message in (
        (json.dumps(fields | {"format_version": model_folder.FORMAT_VERSION + 1}), "newer lessonlens"),
        (json.dumps(fields | {"labels": fields["labels"][:2]}), "damaged"),
        (json.dumps(fields | {"revision": "../other"}), "damaged"),
        ("[]", "damaged"),
        ("{", "damaged"),
    ):
        description.write_text(content)
        with pytest.raises(ModelError, match=message):
            load_model(tmp_path)
    description.write_text(json.dumps(fields))
    weights.write_bytes(weights.read_bytes()[:-1] + b"?")
    with pytest.raises(ModelError, match="its weights have changed"):
        load_model(tmp_path)
    weights.unlink()
    with pytest.raises(ModelError, match=r"safetensors cannot be read"):
        load_model(tmp_path)


def test_two_processes_train_the_model_that_one_does(tiny, tmp_path):
    data = write_classes(tmp_path / "data", groups=8, seed=20, photos=True)  # each process gets 3 of every 6
    options = quick_options("linear", tiny) | {"validation_share": 0}
    alone = lessonlens.train(data, **options)
    shutil.rmtree(Path(os.environ["LESSONLENS_CACHE"], "features"))
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
    ]
    command = ["-m", "lessonlens", "train", data, "--out", tmp_path / "model", "--subject=frame", "--epochs=15"]
    command += ["--encoder", options["encoder"], "--set=validation_share=0"]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    run = subprocess.run([*launch, *command], capture_output=True, text=True, env=environment, timeout=300, check=False)
    assert (run.returncode, run.stderr.count("Wrote ")) == (0, 1), run.stderr
    together = load_model(tmp_path / "model")
    torch.testing.assert_close(together.classifier.state_dict(), alone.classifier.state_dict(), atol=2e-4, rtol=0)
