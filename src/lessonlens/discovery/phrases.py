"""Many things that people do in classrooms, in words: to suggest names, and to tell poses from looks."""

import numpy as np

from lessonlens.learning.samples import Subject
from lessonlens.perception.encoder import embed_phrases

_DOINGS = {
    "teacher": """
talking to the class; gesturing with both hands; writing on the board; drawing on the board; erasing the board;
pointing at the board; pointing at a screen; touching a screen; calling on a student; raising an arm; walking;
using a computer; using a phone; holding up an object; holding up a sheet of paper; reading aloud from a book;
looking at notes; speaking into a microphone; demonstrating an experiment; playing an instrument; clapping; bowing;
bending over a desk; crouching beside a student; talking with one student; handing out papers; marking papers;
sitting at a desk; leaning on a lectern; standing with arms crossed; standing with hands behind the back;
facing away from the class; looking at the slides; drinking; laughing; dancing
""",
    "student": """
listening and looking ahead; sitting upright; sitting with folded arms; reading a book; holding up a book;
looking down at the desk; writing with a pen; drawing; turning a page; raising a hand; stretching; clapping; pointing;
standing up; walking; turning around; looking sideways; talking to a neighbour; working in a group; leaning forward;
leaning back; resting chin on hand; touching the face; scratching the head; yawning; sleeping on the desk;
using a phone; using a laptop; using a tablet; drinking; eating; laughing; searching in a bag; handling materials
""",
    "frame": """
listening to a lecture; watching slides; watching a video; copying from the board; working alone at desks;
taking a test; reading books; working in pairs; working in groups; discussing in a circle; raising hands;
listening to a student's presentation; using computers; doing an experiment; doing crafts; singing; exercising;
playing a game; sitting on the floor; standing up; walking around; packing up; leaving an empty room
""",
}
_WHO = {"teacher": "a teacher", "student": "a student", "frame": "a class"}


def doings(subject: Subject) -> list[str]:
    return [" ".join(doing.split()) for doing in _DOINGS[subject].split(";")]


def embed_doings(subject: Subject, encoder: str) -> np.ndarray:
    """A row for each of `doings`, without what they all share."""
    rows = embed_phrases([f"a photo of {_WHO[subject]} {doing}." for doing in doings(subject)], encoder)
    return np.asarray(rows - rows.mean(axis=0))
