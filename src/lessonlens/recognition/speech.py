"""When anybody speaks."""

from collections.abc import Iterable

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from lessonlens.lesson.vocabulary import NO, YES
from lessonlens.media import SAMPLE_RATE, Sound
from lessonlens.perception.voice import STEP, VoiceDetector

SPOKEN_SHARE = 0.25  # of a step
DEAD_TRACK = 1e-4  # a track that never passes -80 dB had no microphone, which says nothing about the room
LONGEST_PAUSE = 2  # steps: a breath between two sentences is still speech


def speech_per_step(sounds: Iterable[Sound], voice: VoiceDetector, edges: np.ndarray) -> np.ndarray:
    """Yes or no between each two `edges`, and empty text where there is no sound to judge by."""
    heard, spoken = np.zeros((2, len(edges) - 1))
    loudest = 0.0
    for sound in sounds:
        loudest = max(loudest, np.abs(sound.samples).max(initial=0))
        is_speech = voice.probabilities(sound.samples) > 0.5
        times = sound.start_s + (np.arange(len(is_speech)) + 0.5) * STEP / SAMPLE_RATE
        steps = (np.searchsorted(edges, times) - 1).clip(0, len(heard) - 1)
        np.add.at(heard, steps, 1)
        np.add.at(spoken, steps, is_speech)
    if len(heard) > 1 and not heard[-1]:  # sound tracks often stop just before the picture
        heard[-1], spoken[-1] = heard[-2], spoken[-2]
    speaks = spoken > SPOKEN_SHARE * heard
    speaks = minimum_filter1d(maximum_filter1d(speaks, LONGEST_PAUSE + 1), LONGEST_PAUSE + 1)
    return np.where((heard > 0) & (loudest > DEAD_TRACK), np.where(speaks, YES, NO), "")
