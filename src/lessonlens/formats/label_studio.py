"""Label Studio's timeline labels. Their frames count from 1, at the rate in the labelling config, ends included."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lessonlens.errors import DataError
from lessonlens.formats.input_file import laid_out_as, parse_xml, read_bytes, read_json
from lessonlens.formats.links import linked_path
from lessonlens.measures.coding import Coding, Event, LinkedFile, coding_schemes

FRAME_RATE = 25
_DEFAULT_FRAME_RATE = 24  # of a config that names none
_OURS = "lessonlens"  # a key in our tasks' data, which Label Studio hands back in its exports
Json = Mapping[str, Any]


def config_path(tasks: Path) -> Path:
    return tasks.with_name(f"{tasks.stem}.config.xml" if tasks.suffix.lower() == ".xml" else f"{tasks.stem}.xml")


def read_label_studio(path: Path, fps: float | None = None) -> list[Coding]:
    """A coding per task and annotator. `fps` is for a file that has no config, inside it or beside it."""
    content = read_json(path)
    with laid_out_as(path, "a Label Studio export"):
        tasks, config = _tasks_and_config(path, content)
        annotated = any(map(_annotations, tasks))
        groups: dict[tuple[str, str], list[tuple[Json, Json]]] = {}
        for number, task in enumerate(tasks, 1):
            data = task.get("data", {})
            # The files of a joined recording are a task each, and one lesson together.
            name = data[_OURS]["lesson"] if _OURS in data else str(task.get("id", number))
            for annotation in _annotations(task) if annotated else task.get("predictions", []):
                if isinstance(annotation, dict):  # an export may list predictions by number alone
                    groups.setdefault((name, _author(annotation)), []).append((data, annotation))
        several_authors = len({name for name, _ in groups}) < len(groups)
        warnings = () if annotated else (f"{path} holds no person's annotations, so its predictions are read.",)
        return [
            Coding(
                f"{name} by {author}" if several_authors else name,
                tuple(e for data, found in parts for e in _events(path, data, found, config, fps)),
                tuple(dict.fromkeys(file for data, _ in parts for file in _recording(path, data, config))),
                warnings=warnings,
            )
            for (name, author), parts in groups.items()
        ]


def _tasks_and_config(path: Path, content: Any) -> tuple[list[Json], Element | None]:
    items, tasks, config = content if isinstance(content, list) else [content], list[Json](), None
    for item in items:
        if "annotation" in item:  # what a webhook or an ML backend receives
            tasks.append({**item.get("task", {}), "annotations": [item["annotation"]]})
            config = item.get("project", {}).get("label_config")
        elif "result" in item:
            tasks.append({"id": item.get("task", 1), "annotations": [item]})
        elif "data" in item:
            tasks.append(item)
        else:
            raise DataError(f"{path} holds no Label Studio tasks. In Label Studio, export as JSON, not JSON-MIN.")
    if config:
        return tasks, parse_xml(path, config.strip())
    beside = config_path(path)
    return tasks, parse_xml(beside, read_bytes(beside)) if beside.is_file() else None


def _annotations(task: Json) -> list[Json]:
    return [annotation for annotation in task.get("annotations", []) if not annotation.get("was_cancelled")]


def _author(annotation: Json) -> str:
    author = annotation.get("completed_by") or annotation.get("model_version", "")
    return str(author.get("id") if isinstance(author, dict) else author)


def _video_tag(config: Element | None) -> dict[str, str] | None:
    tags = [] if config is None else [tag for tag in config.iter() if tag.tag.lower() == "video"]
    return {key.lower(): value for key, value in tags[0].items()} if tags else None


def _frame_rate(path: Path, data: Json, config: Element | None, fps: float | None) -> float:
    video = _video_tag(config)
    stated = data.get(_OURS, {}).get("frame_rate") if video is None else video.get("framerate", _DEFAULT_FRAME_RATE)
    if isinstance(stated, str) and stated.startswith("$"):
        stated = data.get(stated[1:])
    rate = float(stated or fps or 0)
    if not 0 < rate < math.inf:
        raise DataError(
            f"{path} counts frames, at a frame rate that it does not state. Save the project's labelling config as "
            f"{config_path(path).name} beside it, or give that config's frameRate with --fps."
        )
    return rate


def _events(path: Path, data: Json, annotation: Json, config: Element | None, fps: float | None) -> Iterator[Event]:
    start_s = data.get(_OURS, {}).get("start_s", 0.0)
    regions = [region for region in annotation["result"] if region.get("type") == "timelinelabels"]
    rate = _frame_rate(path, data, config, fps) if regions else math.nan
    for region in regions:
        for frames in region["value"]["ranges"]:
            first, last = float(frames["start"]), float(frames["end"])
            if last < first:
                raise DataError(f"{path}: region {region.get('id')} ends before it starts. Correct it in Label Studio.")
            for label in region["value"].get("timelinelabels", []):
                span = round(start_s + (first - 1) / rate, 6), round(start_s + last / rate, 6)
                yield Event(*span, label.strip(), region.get("from_name", ""))


def _recording(path: Path, data: Json, config: Element | None) -> Iterator[LinkedFile]:
    if link := data.get((_video_tag(config) or {}).get("value", "video").removeprefix("$")):
        url = urlsplit(link)
        file = parse_qs(url.query).get("d", [unquote(url.path)])[0]
        yield LinkedFile(linked_path(path, file, f"/{file}"), data.get(_OURS, {}).get("start_s", 0.0))


def encode_tasks(coding: Coding) -> bytes:
    """A task for each file of the recording, with the coding as its prediction."""
    starts = [file.start_s or 0.0 for file in coding.recordings]
    tasks = []
    for (video, _), start_s, end_s in zip(coding.recordings, starts, [*starts[1:], math.inf], strict=True):
        regions: list[Json] = []
        for event in coding.events:
            before, last = (round((min(max(t, start_s), end_s) - start_s) * FRAME_RATE) for t in event[:2])
            if last > before:
                value = {"ranges": [{"start": before + 1, "end": last}], "timelinelabels": [event.label]}
                names = {"id": f"r{len(regions) + 1}", "from_name": event.facet, "to_name": "video"}
                regions.append({**names, "type": "timelinelabels", "value": value})
        route = quote(video.relative_to(video.anchor).as_posix(), errors="surrogateescape")
        ours = {"lesson": coding.name, "start_s": start_s, "frame_rate": FRAME_RATE}
        data = {"video": f"/data/local-files/?d={route}", _OURS: ours}
        tasks.append({"data": data, "predictions": [{"model_version": "lessonlens", "result": regions}]})
    return json.dumps(tasks).encode()


def encode_config(coding: Coding) -> bytes:
    view = Element("View")
    for facet, labels in coding_schemes(coding).items():
        SubElement(view, "Header", value=facet)
        control = SubElement(view, "TimelineLabels", name=facet, toName="video")
        for label in labels:
            SubElement(control, "Label", value=label)
    SubElement(view, "Video", name="video", value="$video", frameRate=str(FRAME_RATE))
    indent(view)
    return f"{tostring(view, encoding='unicode')}\n".encode()
