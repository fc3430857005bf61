import pytest
from colour_clips import COLOURS, coloured
from recordings import write_photo
from tiny_encoders import tiny, tiny_root  # noqa: F401 (fixtures)


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Red and green are known. Among the footage, blue is new."""
    root = tmp_path_factory.mktemp("photos")
    for folder, colour, seeds in [
        *((f"known/{colour}", colour, range(3)) for colour in ("red", "green")),
        *(("footage", colour, range(3, 9)) for colour in COLOURS),
    ]:
        (root / folder).mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            write_photo(root / folder / f"{colour}-{seed}.png", coloured(colour, seed))
    return root


@pytest.fixture
def options(photos, tiny):  # noqa: F811
    return {"known": photos / "known", "subject": "frame", "encoder": tiny("dinov2"), "epochs": 2, "progress": False}
