"""What the browser is given of the recording."""

import io

import av
import numpy as np
import pytest
from lessons import lesson_of
from PIL import Image
from recordings import Track, number_of, tone
from reviews import filmed, finished

from lessonlens.lesson.settings import Region, Settings
from lessonlens.media import SAMPLE_RATE, open_recording
from lessonlens.publish import save_lesson

LEFT_HALF = Settings(exclude=(Region(x1=0, y1=0, x2=0.5, y2=1),))


def white(_):
    return np.full((64, 96, 3), 255, np.uint8)


def test_a_playable_recording_is_served_as_it_is_and_in_ranges(connect, folder, tmp_path):
    part = connect(folder).get("video", headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, (tmp_path / "lesson.mp4").read_bytes()[10:20])
    assert not list(folder.glob("*.mp4"))


def test_a_copy_keeps_picture_and_sound_in_step_with_the_lesson(connect, tmp_path):
    sound = Track(tone(8), codec="ac3", hole_s=(3, 5))
    lesson = filmed(
        lesson_of([(6, "writing")], start_s=2), tmp_path / "a.mts", fps=25, codec="mpeg2video", sound=[sound]
    )
    client = connect(save_lesson(lesson, tmp_path).folder)
    assert finished(client, "copy")["error"] is None
    (tmp_path / "got.mp4").write_bytes(client.get("video").content)
    copy = open_recording([tmp_path / "got.mp4"])
    assert [number_of(copy.frame_at(time_s - 2)) / 25 for time_s in (2.5, 7)] == pytest.approx([2.5, 7], abs=0.15)
    samples = np.concatenate([block.samples for block in copy.sound()])
    loud = [np.abs(samples[round((time_s - 2) * SAMPLE_RATE) :][:800]).max() > 0.2 for time_s in (2.7, 3.3, 4.7, 5.3)]
    assert loud == [True, False, False, True]


def test_an_excluded_region_never_reaches_the_browser(connect, tmp_path):
    lesson = filmed(lesson_of([(3, "writing")]), tmp_path / "a.mp4", draw=white)
    folder = save_lesson(lesson, tmp_path).folder
    before = connect(folder)
    assert before.get("video").status_code == 200
    save_lesson(lesson.with_info(settings=LEFT_HALF), tmp_path)  # while that review is open
    assert before.get("video").status_code == 404

    after = connect(folder)
    finished(after, "copy")
    with av.open(io.BytesIO(after.get("video").content)) as container:
        pictures = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    pictures.append(np.asarray(Image.open(io.BytesIO(before.get("still?time=1").content))))
    assert len(pictures) == 31
    assert np.max(np.array(pictures)[:, :, :48]) < 20
    assert np.min(np.array(pictures)[:, :, 64:]) > 235


def test_another_file_at_the_recordings_path_is_not_served(connect, folder, tmp_path):
    (tmp_path / "lesson.mp4").write_text("something private")
    client = connect(folder)
    assert client.get("video").status_code == 404
    assert "--recording" in client.get("still?time=1").json()["detail"]
