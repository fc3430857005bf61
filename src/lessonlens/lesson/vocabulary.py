"""The built-in labels. A trained model brings its own, so code downstream must accept any text."""

ABSENT = "absent"
UNCERTAIN = "uncertain"
YES, NO = "yes", "no"

ACTIONS = {
    "explaining": "addresses the class",
    "writing": "writes or draws on the board",
    "erasing": "wipes the board",
    "pointing": "points at the board, the screen or a student",
    "walking": "moves from one spot to another",
    "operating": "handles a computer or console",
    "showing": "holds up or demonstrates an object",
    "bowing": "bows to the class",
    "interacting": "attends to one student or a few",
}
PLACES = {"front": "at the front of the room", "among": "among the desks"}
FACETS = ("action", "place", "slides", "speech")
BEHAVIOUR = "behaviour"  # the students' one facet

BEHAVIOURS = {
    "listening": "sits with the head up, facing the front",
    "reading": "looks down at a book or sheet",
    "writing": "works with a pen on paper",
    "raising_hand": "lifts a hand to head height or above",
    "phone": "holds or looks at a phone",
    "sleeping": "rests the head on the desk or the arms",
    "chin_on_hand": "props the head on a hand",
    "turning": "turns sideways or back",
    "standing": "is on their feet",
}
