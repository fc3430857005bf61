"""`lessonlens analyze`"""

from pathlib import Path
from typing import Annotated

import typer

import lessonlens
from lessonlens.cli.messages import say
from lessonlens.cli.shared_options import ClassName, Date, SettingsFile, TeacherCode

SCROLLS_AWAY = 20  # lessons, after which errors among them are listed again at the end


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
    student_every: Annotated[
        str | None, typer.Option(metavar="T", help="Look at the class this often.  [default: 15]")
    ] = None,
    no_score: Annotated[bool, typer.Option("--no-score", help="Leave out the learning-state score.")] = False,
    settings: SettingsFile = None,
    model: Annotated[
        list[str] | None, typer.Option(metavar="M", help="A model folder, or `prompts`. Repeatable.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="ID", help="Another encoder: Hugging Face id or folder.")
    ] = None,
    detector: Annotated[str | None, typer.Option(metavar="ID", help="Another detector, likewise.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")] = "auto",
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on Ray: `local`, or HOST:PORT.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Do not skip lessons that are finished.")] = False,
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
        student_every=student_every,
        score=False if no_score else None,
        settings=settings,
        device=device,
        cluster=cluster,
        again=again,
        date=date,
        class_name=class_name,
        teacher_code=teacher_code,
    )
    failures, done = [], 0
    for result in analyzer.analyze_each(inputs, join=join):
        if isinstance(result, lessonlens.LessonlensError):
            say(f"Error: {result}")
            failures.append(result)
        elif result.folder:
            say(f"Wrote {result.folder / 'report.html'}")
            done += 1
    if failures and done > SCROLLS_AWAY:
        say(f"{done} lessons were written. These failed:")
        for failure in failures:
            say(f"  {failure}")
    raise typer.Exit(int(bool(failures)))
