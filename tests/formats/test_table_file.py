import pytest

from lessonlens.errors import DataError
from lessonlens.formats.table_file import read_table

COLUMNS = {"file": ("video",), "start": ("start_s",), "x": (), "label": ()}


def read(tmp_path, content):
    (tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    rows = read_table(tmp_path / "table.csv", COLUMNS).rows
    return [(row.text("file"), row.seconds("start"), row.number("x"), row.text("label")) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        "file,start,x,label\na.mp4,90.5,0.25,NA\né.mp4,,,007\n",
        "\ufefffile;start;x;label\r\na.mp4;90,5;0,25;NA\r\né.mp4;;;007\r\n",
        "sep=;\nfile;start;x;label\na.mp4;1:30,5;25%;NA\né.mp4;NA;n/a;007",
        "File\tStart (s)\tX\tLABEL\na.mp4\t00:01:30.5\t.25\tNA\né.mp4\t\t\t007\n",
        'Codes\nlabel\n\n Video , start, x, label, notes\n\n a.mp4 , "90,5", 0.25, NA, "a, b"\n,,,\né.mp4,,,007\n',
        "file,start,x,label,,\ra.mp4,90.5,0.25,NA,,\rfile,start,x,label,,\ré.mp4,,,007,,\r",
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, content):
    assert read(tmp_path, content) == [("a.mp4", 90.5, 0.25, "NA"), ("é.mp4", None, None, "007")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row"),
        ("a.mp4,1,2\n", "no header row"),
        ("file,label\né".encode("cp1252"), "CSV UTF-8"),
        ("file,video\n", "'file' and 'video' mean the same"),
        ("file,x\n\na,left\n", "line 3: x is 'left'"),
        ("file,x\na,inf\n", "line 2: x is 'inf'"),
        ("file,start\na,soon\n", "line 2: start 'soon' is not a time"),
        ("file,x\na,0,5\n", "line 2: there are more cells than headings"),
        ('file,label\na,"open\nb,shut\n', "line 2: .* quote"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, content)
