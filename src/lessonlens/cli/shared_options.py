"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

LessonFolder = Annotated[Path, typer.Argument(metavar="LESSON", help="A folder that `analyze` wrote.")]
SubjectChoice = Annotated[
    str | None,
    typer.Option(metavar="teacher|student|frame", help="The teacher by default; students for a behaviour column."),
]
EncoderId = Annotated[str | None, typer.Option(metavar="ID", help="Hugging Face id or folder.")]
LabelColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column or tier that holds the labels.")]
MappingFile = Annotated[
    Path | None, typer.Option("--map", metavar="FILE", help="A table of code and label that joins your codes to ours.")
]
Observation = Annotated[str | None, typer.Option(metavar="NAME", help="Only this one, of a file with several.")]
FrameRate = Annotated[
    float | None, typer.Option(metavar="N", help="The frameRate of a Label Studio project, if its config is not there.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace a file that exists.")]
Date = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="The lesson's date.")]
ClassName = Annotated[str | None, typer.Option("--class", help="The class that was taught.")]
TeacherCode = Annotated[str | None, typer.Option(help="A code for the teacher, rather than a name.")]
SettingsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A TOML file, with the score's weights for example.")
]
