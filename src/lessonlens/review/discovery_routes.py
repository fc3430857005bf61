"""The requests of the page on which a person names discovered categories. None of them names a file."""

from collections.abc import Callable
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response
from pydantic import NonNegativeInt

from lessonlens.discovery.folder import changing_names, load_discovery, load_naming
from lessonlens.discovery.naming import Naming
from lessonlens.discovery.page import caption_of, colour_of, spread_of
from lessonlens.discovery.pictures import picture_of
from lessonlens.learning.annotations import DISCOVERY
from lessonlens.lesson.corrections_file import ConflictError
from lessonlens.lesson.settings import Frozen
from lessonlens.review.server import json_response


class Name(Frozen):
    category: NonNegativeInt
    name: str


class Merge(Frozen):
    category: NonNegativeInt
    into: NonNegativeInt


class Rejection(Frozen):
    category: NonNegativeInt
    rejected: bool


class Removal(Frozen):
    row: NonNegativeInt
    removed: bool


class DiscoveryReview:
    """Each change is saved at once, and answered with the new state."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._written_ns = folder, (folder / DISCOVERY).stat().st_mtime_ns
        self._discovery = load_discovery(folder)
        load_naming(folder, self._discovery)  # damaged names are reported before the page opens
        self.routes = APIRouter()
        for get in (self.state, self.picture, self.caption):
            self.routes.add_api_route(f"/{get.__name__}", get)
        for post in (self.name, self.merge, self.reject, self.remove):
            self.routes.add_api_route(f"/{post.__name__}", post, methods=["POST"])

    def state(self) -> Response:
        return self._described(load_naming(self._folder, self._discovery))

    def picture(self, row: NonNegativeInt) -> Response:
        _require(row < len(self._discovery.excerpts))
        return Response(picture_of(self._discovery.excerpts[row], self._discovery.sampling), media_type="image/jpeg")

    def caption(self, row: NonNegativeInt) -> Response:
        _require(row < len(self._discovery.excerpts))
        excerpt = self._discovery.excerpts[row]
        return json_response({"caption": caption_of(excerpt), "label": excerpt.label})

    def name(self, change: Name) -> Response:
        _require(change.category < self._discovery.k)
        return self._changed(lambda naming: naming.name(change.category, change.name))

    def merge(self, change: Merge) -> Response:
        _require(max(change.category, change.into) < self._discovery.k)
        return self._changed(lambda naming: naming.merge(change.category, change.into))

    def reject(self, change: Rejection) -> Response:
        _require(change.category < self._discovery.k)
        return self._changed(lambda naming: naming.reject(change.category, change.rejected))

    def remove(self, change: Removal) -> Response:
        _require(change.row < len(self._discovery.excerpts))
        return self._changed(lambda naming: naming.remove(change.row, change.removed))

    def _changed(self, change: Callable[[Naming], None]) -> Response:
        with changing_names(self._folder, self._discovery) as naming:
            if (self._folder / DISCOVERY).stat().st_mtime_ns != self._written_ns:
                raise ConflictError(f"{self._folder} has new categories since this review began. Start it again.")
            change(naming)
        return self._described(naming)

    def _described(self, naming: Naming) -> Response:
        excerpts = self._discovery.excerpts
        categories = [
            {
                "title": standing.title,
                "name": standing.name,
                "suggestion": standing.category.suggestion,
                "isNew": standing.is_new,
                "rejected": standing.rejected,
                "unconfirmed": standing.unconfirmed,
                "colour": colour_of(number),
                "members": standing.category.members,
                "removed": sorted(set(standing.category.members) - set(standing.kept)),
                "recordings": spread_of([excerpts[row] for row in standing.kept]).recordings,
            }
            for number, standing in enumerate(naming.standings())
        ]
        examples = naming.examples()
        return json_response(
            {
                "name": self._folder.resolve().name,
                "categories": categories,
                "warnings": self._discovery.warnings,
                "examples": len(examples),
                "classes": len({label for _, label in examples}),
            }
        )


def _require(exists: bool) -> None:
    if not exists:
        raise HTTPException(404)
