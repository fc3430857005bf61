"""BORIS projects: .boris, and .boris.gz."""

import datetime
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lessonlens.formats.input_file import laid_out_as, read_json
from lessonlens.formats.links import linked_path
from lessonlens.measures.coding import STUDENTS, Coding, Event, LinkedFile, coding_schemes, joined

_NO_SUBJECT = "no focal subject"


class Media(NamedTuple):
    path: Path
    duration_s: float
    frame_rate: float
    has_sound: bool


def boris_event(start_s: float, end_s: float, code: str, category: str, subject: str, modifier: str) -> Event:
    """An event of a project or of its exports. Codes are unique in a project, so ours may start with their category."""
    subject, category = subject.strip(), category.strip()
    modifiers = (part.strip() for part in modifier.split("|"))
    return Event(
        round(start_s, 6),
        round(end_s, 6),
        code.strip().removeprefix(f"{category}: "),
        category,
        "" if subject.casefold() == _NO_SUBJECT else subject,
        "|".join(part for part in modifiers if part not in ("", "None")),
    )


def boris_recordings(path: Path, files: Sequence[str], lengths_s: Mapping[str, float]) -> tuple[LinkedFile, ...]:
    """One player's files, which follow each other."""
    recordings: list[LinkedFile] = []
    start_s: float | None = 0.0
    for file in files:
        recordings.append(LinkedFile(linked_path(path, file), start_s))
        start_s = start_s + lengths_s[file] if start_s is not None and file in lengths_s else None
    return tuple(recordings)


def read_boris(path: Path) -> list[Coding]:
    project = read_json(path)
    with laid_out_as(path, "a BORIS project"):
        ethogram = {behaviour["code"]: behaviour for behaviour in project["behaviors_conf"].values()}
        return [_observation(path, name, found, ethogram) for name, found in project["observations"].items()]


def _observation(path: Path, name: str, observation: Mapping[str, Any], ethogram: Mapping[str, Any]) -> Coding:
    where = f"{path}, observation {name!r}"
    if observation["type"] == "IMAGES":
        return Coding(name, (), warnings=(f"{where} is of pictures, which have no timeline.",))
    offset_s = float(observation.get("time offset") or 0)  # BORIS adds it to the player's time
    events, warnings = [], []
    opened: dict[tuple[str, str, str], tuple[int, float]] = {}
    rows = sorted(enumerate(observation["events"], 1), key=lambda row: float(row[1][0]))
    for number, (time, subject, code, modifier, *_) in rows:
        time_s, behaviour = float(time) - offset_s, ethogram.get(code, {})
        is_state, key = "state" in behaviour.get("type", "").lower(), (subject, code, modifier)
        if is_state and key not in opened:
            opened[key] = number, time_s
        else:
            start_s = opened.pop(key)[1] if is_state else time_s
            events.append(boris_event(start_s, time_s, code, behaviour.get("category") or "", subject, modifier))
        if not behaviour:
            warnings.append(f"{where}: {code!r} is not in the ethogram, so it is read as a point event.")
    warnings += [
        f"{where}, row {number}: the state {code!r} that starts at {start_s + offset_s:g} s is never closed, so it is "
        "left out. Close it in BORIS, and check the earlier ones."
        for (_, code, _), (number, start_s) in opened.items()
    ]
    files = (observation.get("file") or {}).get("1", [])
    recordings = boris_recordings(path, files, observation.get("media_info", {}).get("length", {}))
    return Coding(name, tuple(sorted(events)), recordings, warnings=tuple(dict.fromkeys(warnings)))


def encode_boris(coding: Coding, media: Sequence[Media], date: datetime.date | None) -> bytes:
    """A project of one observation, with a category of states that exclude each other per facet."""
    now, schemes = datetime.datetime.now().isoformat(timespec="seconds"), coding_schemes(coding)
    behaviours = [_behaviour(facet, label, labels) for facet, labels in schemes.items() for label in labels]
    rows = []
    for facet, events in coding.by_facet().items():
        rounded = (event._replace(start_s=round(event.start_s, 3), end_s=round(event.end_s, 3)) for event in events)
        for event in joined(event for event in rounded if event.end_s > event.start_s):
            subject = STUDENTS if facet == STUDENTS else "teacher"
            rows += [[time_s, subject, _code(facet, event.label), "", ""] for time_s in (event.start_s, event.end_s)]
    observation = {
        "type": "MEDIA" if media else "LIVE",
        "date": f"{date}T00:00:00" if date else now,
        "description": "Coded by lessonlens",
        "time offset": 0.0,
        "file": {str(n): [str(file.path) for file in media if n == 1] for n in range(1, 9)} if media else {},
        "media_info": {
            "length": {str(file.path): file.duration_s for file in media},
            "fps": {str(file.path): file.frame_rate for file in media},
            "hasVideo": {str(file.path): True for file in media},
            "hasAudio": {str(file.path): file.has_sound for file in media},
            "offset": {"1": 0.0},
        },
        "events": sorted(rows),
        "independent_variables": {},
        "close_behaviors_between_videos": False,
        "visualize_spectrogram": False,
    }
    subjects = [{"key": "", "name": name, "description": ""} for name in ("teacher", STUDENTS)]
    project = {
        "project_format_version": "7.0",
        "project_name": coding.name,
        "project_date": now,
        "project_description": "",
        "time_format": "hh:mm:ss",
        "subjects_conf": dict(enumerate(subjects)),
        "behaviors_conf": dict(enumerate(behaviours)),
        "behavioral_categories": list(schemes),
        "behavioral_categories_config": {n: {"name": facet, "color": ""} for n, facet in enumerate(schemes)},
        "observations": {coding.name: observation},
        "independent_variables": {},
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
    }
    return json.dumps(project, ensure_ascii=True).encode()  # BORIS opens it in the system's encoding


def _behaviour(facet: str, label: str, labels: Sequence[str]) -> dict[str, object]:
    # BORIS splits this list at commas.
    excluded = ",".join(_code(facet, other) for other in labels if other != label and "," not in other)
    texts = dict.fromkeys(("key", "description", "color", "coding map"), "")
    own = {"code": _code(facet, label), "category": facet, "excluded": excluded}
    return {"type": "State event", **own, "modifiers": {}, **texts}


def _code(facet: str, label: str) -> str:
    return label if facet == "action" and ": " not in label else f"{facet}: {label}"
