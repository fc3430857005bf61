"""ELAN's .eaf files."""

import datetime
import mimetypes
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lessonlens.errors import DataError
from lessonlens.formats.input_file import laid_out_as, parse_xml, read_bytes
from lessonlens.formats.links import linked_path
from lessonlens.formats.plain_text import writable
from lessonlens.measures.coding import Coding, Event, LinkedFile, coding_schemes

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
Span = tuple[float, float]


def read_eaf(path: Path) -> Coding:
    """Every tier is a facet. External vocabularies are not needed, as each annotation holds its own text."""
    root = parse_xml(path, read_bytes(path))
    if root.tag != "ANNOTATION_DOCUMENT":
        raise DataError(f"{path} is XML, but not an ELAN document. Give the .eaf file that ELAN saved.")
    with laid_out_as(path, "an ELAN document"):
        media = root.findall("HEADER/MEDIA_DESCRIPTOR")
        origins_s = [int(descriptor.get("TIME_ORIGIN", 0)) / 1000 for descriptor in media]
        # ELAN plays its files side by side. The picture counts, even when sound is listed first.
        main = min(range(len(media)), key=lambda n: media[n].get("MIME_TYPE", "").startswith("audio"), default=None)
        origin_s = 0.0 if main is None else origins_s[main]
        spans, events, untimed = _spans(root), [], []
        for tier in root.iterfind("TIER"):
            for annotation in tier.iterfind("ANNOTATION/*"):
                name, facet = annotation.attrib["ANNOTATION_ID"], tier.attrib["TIER_ID"]
                if name not in spans:
                    untimed.append(name)
                    continue
                start_s, end_s = (ms / 1000 + origin_s for ms in spans[name])
                if end_s < start_s:
                    raise DataError(f"{path}: annotation {name} on tier {facet!r} ends before it starts. Correct it.")
                events.append(Event(start_s, end_s, annotation.findtext("ANNOTATION_VALUE", "").strip(), facet))
        recordings = () if main is None else (LinkedFile(_media_path(path, media[main])),)
        warnings = [
            f"{path}: {len(untimed)} annotations, from {name} on, have no time and are left out."
            for name in untimed[:1]
        ]
        return Coding(path.stem, tuple(events), recordings, warnings=tuple(warnings))


def _spans(root: Element) -> dict[str, Span]:
    """Milliseconds by annotation. One that refers to another has that one's time."""
    slots = root.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
    times = {slot.attrib["TIME_SLOT_ID"]: float(slot.attrib["TIME_VALUE"]) for slot in slots}
    spans: dict[str, Span] = {}
    for tier in root.iterfind("TIER"):
        aligned = {
            a.attrib["ANNOTATION_ID"]: (a.attrib["TIME_SLOT_REF1"], a.attrib["TIME_SLOT_REF2"])
            for a in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")
        }
        times.update(list(_spread(dict(aligned.values()), times)))
        spans |= {name: (times[a], times[b]) for name, (a, b) in aligned.items() if a in times and b in times}
    children: dict[str, list[str]] = {}
    for reference in root.iterfind("TIER/ANNOTATION/REF_ANNOTATION"):
        children.setdefault(reference.attrib["ANNOTATION_REF"], []).append(reference.attrib["ANNOTATION_ID"])
    waiting = list(spans)
    while waiting:
        parent = waiting.pop()
        for child in children.pop(parent, []):
            spans[child] = spans[parent]
            waiting.append(child)
    return spans


def _spread(following: dict[str, str], times: dict[str, float]) -> Iterator[tuple[str, float]]:
    """Times for the slots of a subdivision that have none, evenly between those that have."""
    for first in [slot for slot in following if slot in times]:
        chain = [following[first]]
        while chain[-1] not in times and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        if chain[-1] in times:
            step = (times[chain[-1]] - times[first]) / len(chain)
            yield from ((slot, times[first] + n * step) for n, slot in enumerate(chain[:-1], 1))


def _media_path(path: Path, descriptor: Element) -> Path:
    # ELAN writes names as they are, and other programs escape them.
    relative, url = descriptor.get("RELATIVE_MEDIA_URL", ""), descriptor.get("MEDIA_URL", "")
    return linked_path(path, url2pathname(urlsplit(url, allow_fragments=False).path), relative, unquote(relative))


def encode_eaf(coding: Coding, folder: Path) -> bytes:
    """A tier and a vocabulary per facet, linked to the first file of the recording from `folder`."""
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="lessonlens", DATE=now, FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    for recording, _ in coding.recordings[:1]:
        SubElement(header, "MEDIA_DESCRIPTOR", _media_attributes(recording, folder))
    marks = [(round(e.start_s * 1000), round(e.end_s * 1000), e.label, e.facet) for e in coding.events]
    marks = [mark for mark in marks if mark[1] > mark[0]]
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(marks))

    # Annotations that shared a slot would move together when one is dragged.
    order = SubElement(root, "TIME_ORDER")
    slots: dict[tuple[int, int], str] = {}
    for ms, side, n in sorted((mark[side], -side, n) for n, mark in enumerate(marks) for side in (0, 1)):
        slots[n, -side] = f"ts{len(slots) + 1}"
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slots[n, -side], TIME_VALUE=str(ms))

    schemes = coding_schemes(coding)
    tiers = {facet: SubElement(root, "TIER", LINGUISTIC_TYPE_REF=facet, TIER_ID=facet) for facet in schemes}
    for n, (_, _, label, facet) in enumerate(marks):
        references = {"TIME_SLOT_REF1": slots[n, 0], "TIME_SLOT_REF2": slots[n, 1]}
        annotation = SubElement(tiers[facet], "ANNOTATION")
        aligned = SubElement(annotation, "ALIGNABLE_ANNOTATION", references, ANNOTATION_ID=f"a{n + 1}")
        SubElement(aligned, "ANNOTATION_VALUE").text = label
    for facet in schemes:
        names = {"LINGUISTIC_TYPE_ID": facet, "CONTROLLED_VOCABULARY_REF": facet}
        SubElement(root, "LINGUISTIC_TYPE", names, GRAPHIC_REFERENCES="false", TIME_ALIGNABLE="true")
    SubElement(root, "LANGUAGE", LANG_ID="und", LANG_LABEL="undetermined (und)")
    for facet, labels in schemes.items():
        vocabulary = SubElement(root, "CONTROLLED_VOCABULARY", CV_ID=facet)
        for n, label in enumerate(labels):
            entry = SubElement(vocabulary, "CV_ENTRY_ML", CVE_ID=f"{facet}{n}")
            SubElement(entry, "CVE_VALUE", LANG_REF="und").text = label
    indent(root)
    return bytes(tostring(root, encoding="UTF-8", xml_declaration=True))


def _media_attributes(recording: Path, folder: Path) -> dict[str, str]:
    kind = "video/mp4" if mimetypes.guess_type(recording)[0] == "video/mp4" else "video/*"
    attributes = {"MEDIA_URL": recording.as_uri(), "MIME_TYPE": kind}
    if recording.drive == folder.drive:
        route = Path(os.path.relpath(recording.resolve(), folder)).as_posix()
        # ELAN tries this when the URL fails, and takes it as a plain path. The schema wants a valid URI all the same.
        escaped = route.translate({ord(char): f"%{ord(char):02X}" for char in "%#[]"})
        attributes["RELATIVE_MEDIA_URL"] = writable(escaped if route.startswith("../") else f"./{escaped}")
    return attributes
