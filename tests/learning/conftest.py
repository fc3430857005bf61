import sys

import pytest
from colour_clips import write_classes
from tiny_encoders import tiny, tiny_root  # noqa: F401 (fixtures)

from lessonlens.cli import main


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("classes"))


@pytest.fixture(scope="session")
def other_classes(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("other"), groups=2, seed=10)


@pytest.fixture
def lessonlens_command(monkeypatch, capsys):
    """Run the command line in this process, and return its exit status, output and messages."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lessonlens", *map(str, arguments)])
        monkeypatch.setattr("logging.Logger.addHandler", lambda *_: None)
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
