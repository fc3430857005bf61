"""Keep the user's name and home folder out of files that are meant to be shared."""

import os
from pathlib import Path
from urllib.parse import quote

from lessonlens.lesson.info import LessonInfo


def without_private_paths(info: LessonInfo) -> LessonInfo:
    """`info` with recordings and local models called by their file names alone."""
    paths = [source.path for source in info.sources] + [Path(model.id) for model in info.models.values()]
    private = [path for path in paths if path.is_absolute()]

    def shortened(text: str) -> str:
        for path in private:
            text = text.replace(str(path), path.name)
        return text.replace(f"{Path.home()}{os.sep}", f"~{os.sep}")

    return info.model_copy(
        update={
            "sources": tuple(source.model_copy(update={"path": Path(source.path.name)}) for source in info.sources),
            "models": {
                role: model.model_copy(update={"id": shortened(model.id)}) for role, model in info.models.items()
            },
            "warnings": tuple(shortened(warning) for warning in info.warnings),
        }
    )


def recording_links(recording: Path, folder: Path) -> list[str]:
    """Where a page in `folder` may find the recording: where it was, then beside the page, then beside the folder."""
    recording, folder = recording.resolve(), folder.resolve()
    routes = [Path(recording.name), Path("..", recording.name)]
    if recording.drive == folder.drive:
        route = Path(os.path.relpath(recording, folder))
        if Path.home().name not in route.parts:
            routes.insert(0, route)
    return [quote(os.fsencode(route.as_posix())) for route in dict.fromkeys(routes)]
