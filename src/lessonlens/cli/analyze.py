"""`lessonlens analyze`"""

from pathlib import Path
from typing import Annotated

import typer

import lessonlens
from lessonlens.cli.messages import say
from lessonlens.cli.shared_options import ClassName, Date, TeacherCode


def analyze(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Videos, photos or folders of them.", readable=False)
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Each lesson gets a folder in here.")] = Path("lessons"),
    join: Annotated[bool, typer.Option("--join", help="The inputs are one lesson, in this order.")] = False,
    start: Annotated[str | None, typer.Option("--from", metavar="T", help="Start here: 90, 1:30 or 1m30s.")] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="T", help="Stop here.")] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="X1,Y1,X2,Y2", help="Blank this region, in fractions of the frame. Repeatable."),
    ] = None,
    teacher_at: Annotated[
        list[str] | None,
        typer.Option(metavar="T,X,Y", help="At time T the teacher is at this point, in fractions. Repeatable."),
    ] = None,
    no_students: Annotated[bool, typer.Option("--no-students", help="Analyse the teacher only.")] = False,
    model: Annotated[
        list[str] | None, typer.Option(metavar="M", help="A model folder, or `prompts`. Repeatable.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="ID", help="Another encoder: Hugging Face id or folder.")
    ] = None,
    detector: Annotated[str | None, typer.Option(metavar="ID", help="Another detector, likewise.")] = None,
    date: Date = None,
    class_name: ClassName = None,
    teacher_code: TeacherCode = None,
) -> None:
    """Turn recordings into timelines and reports."""
    analyzer = lessonlens.Analyzer(
        out,
        model=model or (),
        encoder=encoder,
        detector=detector,
        start=start,
        end=end,
        exclude=exclude or (),
        teacher_at=teacher_at or (),
        students=False if no_students else None,
        date=date,
        class_name=class_name,
        teacher_code=teacher_code,
    )
    failed = False
    for result in analyzer.analyze_each(inputs, join=join):
        if isinstance(result, lessonlens.LessonlensError):
            say(f"Error: {result}")
            failed = True
        elif result.folder:
            say(f"Wrote {result.folder / 'report.html'}")
    raise typer.Exit(int(failed))
