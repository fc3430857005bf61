import pytest

from lessonlens.errors import UsageError
from lessonlens.lesson.settings import DEFAULT_WEIGHTS, Settings
from lessonlens.lesson.settings_file import read_settings


@pytest.fixture
def path(tmp_path):
    return tmp_path / "settings.toml"


def test_a_file_changes_only_what_it_names_however_it_is_spelt(path):
    lines = ["Student_Every_S = 5", "[Weights]", "PHONE = 0", '"Chin on hand" = -0.1', "[factors]", "duration-factor=1"]
    path.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    settings = read_settings(path, Settings(from_s=30))
    assert (settings.from_s, settings.student_every_s, settings.score) == (30, 5, True)
    assert settings.scoring.weights == DEFAULT_WEIGHTS | {"phone": 0, "chin_on_hand": -0.1}
    assert (settings.scoring.duration_factor, settings.scoring.consistency_factor) == (1, 1.2)


def test_a_trained_models_behaviours_can_be_weighted(path):
    path.write_text("[weights]\ngroup_work = 0.7")
    assert read_settings(path, behaviours=["Group work"]).scoring.weights["Group work"] == 0.7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[weights]\ndozing = -1", "unknown behaviour 'dozing'. Use one of listening"),
        ("[weights]\nphone = -8", "weights.phone = -8: .* greater than or equal to -1"),
        ("[weights]\nphone = nan", "weights.phone"),
        ("[weights]\nphone = true", "weights.phone"),
        ("[weights]\nphone = 0\nPhone = 1", "'phone' is given twice"),
        ("[weights]\nphone = -0,5", "not valid TOML.*line 2"),
        ("phone = 0", "unknown setting 'phone'"),
        ("weights = 1", "a line per behaviour"),
        ("student_every_s = 0", "student_every_s = 0"),
        ("[factors]\nfatigue = 1", "unknown factor 'fatigue'"),
        ("[factors]\nduration_to_s = 60", "duration_to_s must be greater"),
    ],
)
def test_a_mistake_is_named_with_its_key(path, text, message):
    path.write_text(text)
    with pytest.raises(UsageError, match=f"settings.toml.*{message}"):
        read_settings(path)


def test_a_missing_file_is_named(path):
    with pytest.raises(UsageError, match=r"settings\.toml cannot be read"):
        read_settings(path)
