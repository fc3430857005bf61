"""Annotation files as people and programs save them, and those that cannot be read without a guess."""

import datetime
import gzip
import json
import zipfile

import openpyxl
import pytest

from lessonlens import DataError, read_coding
from lessonlens.formats import input_file

CLEAN = [(0, 61.5, "writing"), (61.5, 90, "Group work")]
BORIS_HEADER = "Time,Subject,Behavior,Status\n"


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8", newline="")
        return read_coding(path, **options)

    return read


def spans(coding):
    return [event[:3] for event in coding.events]


def eaf(slots, tiers, header=""):
    times = (f'<TIME_SLOT TIME_SLOT_ID="{n}" {"" if ms is None else f"TIME_VALUE={str(ms)!r}"}/>' for n, ms in slots)
    inner = f"<HEADER>{header}</HEADER><TIME_ORDER>{''.join(times)}</TIME_ORDER>{tiers}"
    return f"<ANNOTATION_DOCUMENT>{inner}</ANNOTATION_DOCUMENT>"


def tier(name, *annotations):
    inner = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{name}{a}" TIME_SLOT_REF1="{a}" TIME_SLOT_REF2="{b}">'
        f"<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
        for a, b, label in annotations
    )
    return f'<TIER TIER_ID="{name}">{inner}</TIER>'


def project(**observations):
    ethogram = {"0": {"code": "talk", "type": "State event"}, "1": {"code": "nod", "type": "Point event"}}
    found = {name: {"type": "MEDIA", "time offset": 10, "events": rows} for name, rows in observations.items()}
    return {"behaviors_conf": ethogram, "observations": found}


def annotation(first, last, **others):
    value = {"ranges": [{"start": first, "end": last}], "timelinelabels": ["talk"]}
    return {"result": [{"id": "r7", "type": "timelinelabels", "value": value}], **others}


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\n0,61.5,writing\n61.5,90,Group work\n",
        "\ufeffLesson 3\r\n\r\nStart (s); END ;Code\r\n0;61,5; Writing \r\n;;\r\n61,5;90;Group work",
        "label\tfrom\tto\nWRITING\t0:00\t01:01.5\nGroup work\t0:01:01,5\t1:30\n",
        "start,duration,label,note\r0,61.5,writing,x\r61.5,28.5,Group work,\rTotal,90,,\r",
        "Time offset (s),5\n" + BORIS_HEADER + "5,,writing,start\n66.5,,writing,Stop\n"
        "66.5,No focal subject,Group work,START\n95,No focal subject,Group work,STOP\n",
    ],
)
def test_a_table_gives_the_clean_result(read, text):
    assert spans(read("codes.csv", text)) == CLEAN


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet("Codes")
    for row in (["start", "end", "label"], [0, datetime.time(0, 1, 1, 500_000), "writing"]):
        sheet.append(row)
    sheet.append([61.5, datetime.time(1, 30), "Group work", None, "a note beside the table"])
    sheet["B3"].number_format = "h:mm"  # what Excel makes of a typed 1:30
    workbook.save(tmp_path / "codes.xlsx")
    assert spans(read_coding(tmp_path / "codes.xlsx")) == CLEAN


def test_a_column_may_name_its_facet(read):
    coding = read(
        "codes.csv", "start,end,Action,place,subject,status\n0,5,writing,,Maths,done\n5,9,walking,among,Maths,\n"
    )
    assert {facet: len(events) for facet, events in coding.by_facet().items()} == {"action": 2, "place": 1}


def test_todays_boris_export_names_all_its_files(read):
    header = "Observation id,Source,Time offset (s),Media duration (s),Behavior,Behavior type,Time,Media file name\n"
    rows = [f"one,player #1:a.mp4;b.mp4,2,60.000;30.000,talk,{end},b.mp4\n" for end in ("START,72", "STOP,82")]
    coding = read("export.csv", header + "".join(rows))
    assert spans(coding) == [(70, 80, "talk")]
    assert [(file.path.name, file.start_s) for file in coding.recordings] == [("a.mp4", 0), ("b.mp4", 60)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "start,end,label\n0,5,a\n9,7,b\n", "line 3: the end, 7, comes before the start"),
        ("a.csv", "start,end,label\n0,,a\n", "line 2: the end is missing"),
        ("a.csv", "start,end,label\n0,soon,a\n", "line 2: end 'soon' is not a time"),
        ("a.csv", "start,end,label\n0,25:30:00,a\n", "line 2.*over 24 hours"),
        ("a.csv", "0,5,a\n5,9,b\n", "no header"),
        ("a.csv", "", "no header"),
        ("a.csv", "file,start,end,label\na.mp4,0,5,x\nb.mp4,0,5,x\n", "2 observations.*'a.mp4', 'b.mp4'"),
        ("a.csv", BORIS_HEADER + "1,,a,START\n2,,b,START\n3,,b,STOP\n", "line 2: the state 'a'.*never closed"),
        ("a.csv", BORIS_HEADER + "1,,a,START\n2,,a,START\n3,,a,STOP\n", "line 2: the state 'a'.*never closed"),
        ("a.csv", BORIS_HEADER + "3,,a,STOP\n", "line 2: 'a' stops without having started"),
        ("a.csv", "min,L,W,Lec,RtW,W,TW\n0,1,,1,,,\n", "cell G1: 'TW' is there twice"),
        ("a.csv", "min,L,Lec,RtW\n0,1,1,\n?,1,,\n4,1,,\n", "cell B3.*no minute or number"),
        ("a.xlsx", "start,end,label", "no workbook"),
        ("a.eaf", "<ANNOTATION_DOCUMENT><TIER", "not valid XML"),
        ("a.eaf", "<View/>", "not an ELAN document"),
        ("a.eaf", '<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>', "entities"),
        ("a.eaf", eaf([(1, 9), (2, 5)], tier("t", (1, 2, "a"))), "annotation t1 on tier 't' ends before"),
        ("a.boris", "{\n,", "not valid JSON at line 2"),
        pytest.param("a.boris", "[" * 100_000, "nested too deeply", id="nested"),
        ("a.boris", {"observations": {}}, "lacks 'behaviors_conf'"),
        ("a.boris", project(one=[[float("nan"), "", "nod", ""]]), "cannot last from nan"),
        ("a.boris", project(one=[], two=[]), "2 observations.*'one', 'two'"),
        ("a.boris.gz", "{}", "cannot be unpacked"),
        ("a.json", annotation(1, 5), "frame rate.*a.xml.*--fps"),
        ("a.json", [{"id": 1, "video": "a.mp4"}], "JSON-MIN"),
        ("a.json", [], "holds no observation"),
        ("a.vtt", "1\n00:00:01,000 --> 00:00:02,000\na\n", "does not start with WEBVTT"),
        ("a.vtt", "WEBVTT\n\n00:05.000 --> 00:02.000\na\n", "line 3: the cue ends before"),
        ("a.vtt", "WEBVTT\n\nsoon --> later\na\n", "line 3: the times cannot be read"),
        ("a.docx", "", "no known kind"),
    ],
)
def test_what_cannot_be_read_is_named(read, name, content, message):
    with pytest.raises(DataError, match=f"{name}.*{message}"):
        read(name, content)


def test_packed_files_have_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(input_file, "MAX_BYTES", 2**20)
    (tmp_path / "a.boris.gz").write_bytes(gzip.compress(b" " * 2**21))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2**21)
    for name in ("a.boris.gz", "a.xlsx"):
        with pytest.raises(DataError, match="over 1 MB"):
            read_coding(tmp_path / name)


def test_elan_slots_without_a_time_are_spread_and_the_origin_is_added(read):
    slots = [(1, 0), (2, None), (3, None), (4, 3000)]
    media = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/gone/a.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="500"/>'
    coding = read("a.eaf", eaf(slots, tier("t", (2, 3, "b"), (1, 2, "a"), (3, 4, "c")), media))
    assert sorted(spans(coding)) == [(0.5, 1.5, "a"), (1.5, 2.5, "b"), (2.5, 3.5, "c")]
    assert coding.recordings[0].path.name == "a.mp4"


def test_an_elan_tier_of_empty_annotations_is_a_code(read):
    tiers = tier("Writing", (1, 2, "")) + tier("notes", (1, 2, ""), (2, 3, "hm"))
    assert spans(read("a.eaf", eaf([(1, 0), (2, 1000), (3, 2000)], tiers))) == [(0, 1, "writing"), (1, 2, "hm")]


def test_boris_states_alternate_per_subject_and_an_open_one_is_named(read, caplog):
    rows = [[11, "x", "talk", ""], [12, "y", "talk", ""], [13, "x", "nod", ""], [14, "x", "talk", ""]]
    coding = read("a.boris", project(one=rows, two=[]), observation="ONE")
    assert spans(coding) == [(1, 4, "talk"), (3, 3, "nod")]
    assert "row 2: the state 'talk' that starts at 12 s is never closed" in caplog.text


@pytest.mark.parametrize(("video", "expected"), [('frameRate="$fps"', (1, 2)), ("", (1.25, 2.5))])
def test_label_studio_frames_are_those_of_the_config(read, tmp_path, video, expected):
    (tmp_path / "a.xml").write_text(f'<View><Video name="v" value="$clip" {video}/></View>')
    annotations = [
        annotation(31, 60, completed_by=1),
        annotation(1, 9, completed_by=2),
        annotation(1, 2, was_cancelled=1),
    ]
    task = {"id": 4, "data": {"fps": 30, "clip": "/x/a.mp4"}, "annotations": annotations, "predictions": [7]}
    assert read("a.json", [task], observation="4 by 1").events[0][:2] == expected
    with pytest.raises(DataError, match=r"'4 by 1', '4 by 2'\."):
        read("a.json", [task])


def test_the_original_copus_layout_is_a_tick_sheet(read):
    header = "min,L,Ind,AnQ,T/Q,W,Lec,Fup,AnQ,W,L,M,H,Comments\n"
    rows = (
        "0 - 2,x,,,,,✓,,1,,x,,,\n2,,,1,,,,,,,,,,\n" + header + "4,,,,,,,,,,,,,away\n6,,,,,,,,,1,,,,\n8,,,,,,,,,,,,,\n"
    )
    sheet = read("a.csv", "Date,,Class\n" + header + rows + "Total,1,0,1,0,0,1,0,1,1\n").sheet
    assert [interval.start_s for interval in sheet.intervals] == [0, 120, 240, 360]
    assert sheet.code("student", "L").marks == sheet.code("instructor", "AnQ").marks == [1, 0, None, 0]
    assert sheet.code("student", "AnQ").marks == [0, 1, None, 0]
    assert sheet.code("instructor", "W").marks == [0, 0, None, 1]
    assert sheet.code("instructor", "RtW").marks == [None] * 4


def test_the_mapping_file_renames_splits_and_drops_codes(read, tmp_path):
    mapping = tmp_path / "map.csv"
    mapping.write_text(
        "tier;code;modifier;label;facet\n;BOARD;;writing;\n;board;wipe;erasing;\n;round;;walking;action\n"
        ";round;;among;place\n;break;;;\nCoder 1;;;;action\nnotes;;;;\n"
    )
    rows = ["board,,Coder 1", "board,wipe,Coder 1", "round,,Coder 1", "break,,Coder 1", "own,,Coder 1", "hm,,notes"]
    coding = read("a.csv", "start,end,code,modifier,tier\n" + "".join(f"0,1,{row}\n" for row in rows), mapping=mapping)
    labels = {facet: [event.label for event in events] for facet, events in coding.by_facet().items()}
    assert labels == {"action": ["writing", "erasing", "walking", "own"], "place": ["among"]}
    mapping.write_text("code,label\na,writing\nA,walking\n")
    with pytest.raises(DataError, match="line 3: 'A' already stands for 'writing'"):
        read_coding(tmp_path / "a.csv", mapping=mapping)
