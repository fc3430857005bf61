"""Heads made from phrases alone: the start of every fitted head, and the whole of `--model prompts`."""

from dataclasses import replace

import numpy as np

from lessonlens.perception.encoder import DEFAULT_ENCODER, embed_phrases, unit
from lessonlens.recognition.behaviour import CONTEXT
from lessonlens.recognition.heads import Description, Head, Heads
from lessonlens.recognition.prominence import CUES

SHARPNESS = 60  # logits per unit of cosine similarity

# Walking is missing on purpose: it is read from motion, never from a still.
PHRASES = {
    "action": {
        "explaining": [
            "a teacher talking to the class",
            "a teacher standing and speaking, facing the audience",
            "a lecturer giving a lecture",
            "a person speaking and gesturing with the hands",
            "a person standing and facing the camera",
        ],
        "writing": [
            "a teacher writing on the board",
            "a person seen from behind writing on a blackboard with chalk",
            "a person writing on a whiteboard with a marker",
        ],
        "erasing": [
            "a teacher erasing the board",
            "a person wiping a blackboard with an eraser",
            "a person cleaning a whiteboard with a sponge",
        ],
        "pointing": [
            "a teacher pointing at the board",
            "a person pointing at a screen with an outstretched arm",
            "a teacher pointing with a finger",
            "a teacher pointing with a pointer stick",
        ],
        "operating": [
            "a teacher using a computer",
            "a person looking down at a laptop and typing",
            "a person operating a console at a lectern",
        ],
        "showing": [
            "a teacher holding up a teaching aid",
            "a person holding up an object to show it",
            "a teacher holding up a picture or a card",
        ],
        "bowing": ["a teacher bowing", "a person bowing deeply to an audience"],
        "interacting": [
            "a teacher helping a student",
            "a teacher bending over a student's desk",
            "a teacher talking with a pupil at a desk",
        ],
    },
    "place": {
        "front": [
            "a teacher standing in front of the blackboard",
            "a teacher at a lectern at the front of a classroom",
            "a speaker beside a projection screen",
        ],
        "among": [
            "a teacher standing in the aisle between rows of desks",
            "a teacher among the students' desks",
            "a teacher next to seated pupils",
        ],
    },
    "slides": {
        "no": [
            "a classroom with a blackboard",
            "a classroom with a whiteboard",
            "students at their desks in a classroom",
            "a classroom with a screen that is switched off",
        ],
        "yes": [
            "a classroom with slides on a projection screen",
            "a lecture with a powerpoint presentation",
            "a classroom with a lit display showing a slide",
            "a presentation slide",
        ],
    },
    "behaviour": {
        "listening": [
            "a student sitting and listening, looking ahead",
            "a student looking up at the teacher",
            "a pupil sitting upright and paying attention",
            "a student facing forward",
        ],
        "reading": [
            "a student reading a book, looking down",
            "a student looking down at the desk",
            "a pupil reading a textbook",
        ],
        "writing": ["a student writing with a pen", "a pupil writing in a notebook", "a student taking notes"],
        "raising_hand": [
            "a student raising a hand",
            "a pupil with one hand up in the air",
            "a person raising an arm to ask a question",
        ],
        "phone": ["a student using a mobile phone", "a student looking at a smartphone"],
        "sleeping": ["a student sleeping on the desk", "a student asleep with the head on the arms"],
        "chin_on_hand": ["a student resting chin on hand", "a person with the head propped on one hand"],
        "turning": [
            "a student turning the head to look sideways",
            "a student turning around to look behind",
            "a student talking to a neighbour",
        ],
        "standing": ["a student standing up", "a pupil standing beside a desk"],
    },
    "teacher": {
        "no": [
            "a student sitting at a desk",
            "a pupil sitting in class",
            "a seated member of an audience",
            "the back of a student's head",
        ],
        "yes": [
            "a teacher",
            "a teacher standing in a classroom",
            "a lecturer giving a lecture",
            "an adult teacher helping a pupil",
        ],
    },
    "seated": {
        "no": ["a person standing", "a person standing up in a room"],
        "yes": ["a person sitting on a chair", "a person seated"],
    },
    "visible": {
        "no": ["a computer monitor", "an empty chair", "a bag on a desk", "empty desks"],
        "yes": ["a student", "a person at a desk", "the back of a person's head"],
    },
    "depicted": {
        "no": ["a person in a classroom", "a person standing in a room", "a speaker in front of a screen"],
        "yes": [
            "a presentation slide with a picture of a person",
            "a poster with a portrait on a wall",
            "a printed banner with a face",
        ],
    },
}

# What anyone would guess about a teacher's box, in log odds, so that this model owes nothing to labelled footage.
PROMINENCE_GUESS = {"highest": 1.5, "tallest": 1.0, "rise_above_neighbours": 2.0, "slimness": 1.0}
PROMINENCE_GUESS_BIAS = -2.5


def phrase_heads(encoder: str = DEFAULT_ENCODER) -> dict[str, Head]:
    """A head per question in `PHRASES`, each reading one embedding."""
    phrases = [phrase for labels in PHRASES.values() for group in labels.values() for phrase in group]
    vectors = dict(zip(phrases, embed_phrases([f"a photo of {phrase}." for phrase in phrases], encoder), strict=True))
    heads = {}
    for name, labels in PHRASES.items():
        means = np.array([np.mean([vectors[phrase] for phrase in group], axis=0) for group in labels.values()])
        weight = SHARPNESS * unit(means)
        heads[name] = Head(tuple(labels), weight, np.zeros(len(labels)))
    return heads


def prompt_heads(encoder: str = DEFAULT_ENCODER) -> Heads:
    heads = phrase_heads(encoder)
    guess = np.array([np.zeros(len(CUES)), [PROMINENCE_GUESS.get(cue, 0.0) for cue in CUES]])
    heads["prominent"] = prominent = Head(("no", "yes"), guess, np.array([0, PROMINENCE_GUESS_BIAS]))
    heads["teacher"] = Head(prominent.labels, np.hstack([heads["teacher"].weight, guess]), prominent.bias)
    heads["behaviour"] = replace(heads["behaviour"], weight=np.pad(heads["behaviour"].weight, [(0, 0), (0, CONTEXT)]))
    labels = {name: head.labels for name, head in heads.items()}
    return Heads(Description(name="prompts", revision="1", encoder=encoder, labels=labels), heads)
