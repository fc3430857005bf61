"""Frames and sound by timestamp, from videos, photos and folders of them."""

from lessonlens.media.frame import Frame, Gap
from lessonlens.media.inputs import RecordingFiles, find_recordings
from lessonlens.media.opening import open_recording
from lessonlens.media.recording import Recording
from lessonlens.media.sound import SAMPLE_RATE, Sound

__all__ = ["SAMPLE_RATE", "Frame", "Gap", "Recording", "RecordingFiles", "Sound", "find_recordings", "open_recording"]
