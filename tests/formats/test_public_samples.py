"""Files that the real programs wrote. They keep their own licences, so they are not in the repository."""

from collections import Counter
from pathlib import Path

import pytest
from lessons import AWKWARD_LABELS, lesson_of, plausible_lesson, with_class
from lxml import etree

from lessonlens import DataError, agree, export, read_coding
from lessonlens.formats.reading import read_codings
from lessonlens.lesson.info import Source

SAMPLES = Path(__file__).parents[3] / "shared" / "data" / "formats"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample files are not in ../shared/data/formats")


def only(name, **options):
    (coding,) = read_codings(SAMPLES / name, **options)
    return coding


def brief(event):
    return event.subject, event.label, event.start_s, event.end_s


def points(coding):
    return sum(event.start_s == event.end_s for event in coding.events)


def test_a_boris_project():
    codings = {coding.name: coding for coding in read_codings(SAMPLES / "boris/test.boris")}
    first, second = codings["observation #1"], codings["observation #2"]
    unclosed = [warning for coding in codings.values() for warning in coding.warnings if "never closed" in warning]
    assert len(codings) == 12
    assert sum(2 * len(coding.events) - points(coding) for coding in codings.values()) + len(unclosed) == 133
    assert (len(first.events), points(first), brief(first.events[0])) == (4, 0, ("subject1", "s", 3.3, 7.75))
    assert (len(second.events), points(second), brief(second.events[0])) == (18, 8, ("", "s", 1.8, 8.125))
    assert [file.start_s for file in second.recordings] == [0, 179.96]
    assert "'s'" in codings["live not paired"].warnings[0]
    with pytest.raises(DataError, match=r"12 observations.*--observation.*observation #1"):
        read_coding(SAMPLES / "boris/test.boris")


def test_boris_modifiers_lose_their_spaces():
    coding = only("boris/test_with_leading_trailing_spaces_in_modifiers.boris")
    assert (points(coding), brief(coding.events[0])) == (4, ("", "p", 4.151, 4.151))
    assert [event.modifier for event in coding.events] == ["a|c", "a", "111", "c"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_a_tabular_export_of_boris(suffix):
    coding = only(f"boris/test_export_events_tabular.{suffix}")
    assert (coding.name, len(coding.events)) == ("observation #1", 4)
    assert brief(coding.events[0]) == ("subject1", "s", 3.3, 7.75)
    assert brief(coding.events[-1]) == ("subject2", "s", 38.425, 46.1)


def test_an_aggregated_export_of_boris_agrees_with_its_project():
    name = "boris/test_export_aggregated_events_test_full_1.tsv"
    coding = only(name)
    assert (len(coding.events), points(coding), brief(coding.events[0])) == (18, 8, ("", "s", 1.8, 8.125))
    assert agree(SAMPLES / name, SAMPLES / "boris/test.boris", observation="observation #2").kappa == 1


def test_an_export_without_a_header_is_refused():
    with pytest.raises(DataError, match="no header"):
        only("boris/test_export_aggregated_events_test_full_3.tsv")


@pytest.mark.parametrize(
    ("name", "n_tiers", "n_events", "tier", "in_tier", "first"),
    [
        ("sample_3.0", 6, 4788 + 3990, "text", 399, (2, 5, "The quick brown fox 001")),
        ("sample_3.0", 6, 4788 + 3990, "gestures", 1197, None),
        ("test", 5, 23 + 20, "Person1 (Utterance)", 8, (1.04, 2.33, "How do you read this?")),
    ],
)
def test_elan_documents(name, n_tiers, n_events, tier, in_tier, first):
    coding = only(f"elan/{name}.eaf")
    tiers = coding.by_facet()
    assert (len(tiers), len(coding.events), len(tiers[tier])) == (n_tiers, n_events, in_tier)
    assert first in (None, tiers[tier][0][:3])


def test_a_blank_elan_document():
    assert only("elan/blank.eaf").events == ()


@pytest.mark.parametrize(
    ("day", "n_intervals", "n_marks", "counts", "first"),
    [
        ("01", 30, 97, {"L": 22, "OG": 3, "Lec": 22, "RtW": 14, "D/V": 6, "FUp": 17, "1o1": 6, "Adm": 7}, ["Adm"]),
        ("19", 58, 173, {"L": 35, "Lec": 32, "D/V": 26}, ["1o1", "Adm"]),
        ("22", 33, 113, {"L": 22, "Lec": 25, "RtW": 19}, ["1o1", "Adm"]),
    ],
)
def test_copus_sheets(day, n_intervals, n_marks, counts, first):
    coding = only(f"copus/copus-{day}-november.xlsx")
    assert (len(coding.sheet.intervals), len(coding.events)) == (n_intervals, n_marks)
    assert counts.items() <= Counter(event.label for event in coding.events).items()
    assert [event.label for event in coding.events if event.start_s == 0] == first
    assert [code.code for code in coding.sheet.codes if code.share_of_intervals is None] == ["CG", "CQ"]
    assert ["AN24" in warning for warning in coding.warnings] == [True] * (day == "19")


def test_label_studio_payloads():
    events = only("label-studio/test_timeline_labels_1.json").events
    assert [event[:3] for event in events] == [(0, 0.4, "Car"), (0.16, 0.6, "croquet_ball")]
    events = only("label-studio/annotation-timeline-choices.json", fps=30).events
    assert [event[:3] for event in events] == [(1, 2, "Hand movement"), (0.1, 0.6, "Keep")]
    with pytest.raises(DataError, match=r"frame rate.*--fps"):
        only("label-studio/annotation-timeline-choices.json")


@pytest.mark.parametrize(
    ("name", "n_cues", "first"),
    [
        ("captions_with_bom", 4, (0.5, 7, "Caption text #1")),
        ("comments", 3, (135, 140, "- Ta en kopp varmt te.\n- Det är inte varmt.")),
        ("cue_tags", 3, (16.5, 18.5, "When the moon hits your eye")),
        ("youtube_dl", 4, (286.07, 286.47, "yeah")),
    ],
)
def test_webvtt_files(name, n_cues, first):
    events = only(f"webvtt/{name}.vtt").events
    assert (len(events), events[0][:3]) == (n_cues, first)


def test_written_elan_files_are_valid(tmp_path):
    source = Source(path=tmp_path / "课 #1 [100%].mp4", fingerprint="f", start_s=0, duration_s=60)
    awkward = lesson_of([(2, label) for label in [*AWKWARD_LABELS, "bell\a"]], sources=[source])
    schema = etree.XMLSchema(file=SAMPLES / "elan/EAFv3.0.xsd")
    for n, lesson in enumerate([with_class(plausible_lesson(300)), awkward]):
        schema.assertValid(etree.parse(export(lesson, "eaf", tmp_path / f"{n}.eaf")[0]))
