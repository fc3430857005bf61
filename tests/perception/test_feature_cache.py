import os

import numpy as np
import pytest

from lessonlens.perception.feature_cache import FeatureCache

ARRAYS = {"embedding": np.arange(250, dtype=np.float32)}


def test_an_entry_comes_back_and_only_its_owner_can_read_it(tmp_path):
    cache = FeatureCache(tmp_path / "features")
    cache.put(("clip", 1.5), ARRAYS)
    np.testing.assert_array_equal(FeatureCache(cache.folder).get(("clip", 1.5))["embedding"], ARRAYS["embedding"])
    assert cache.get(("clip", 2.5)) is None
    if os.name == "posix":
        assert [path.stat().st_mode & 0o077 for path in (cache.folder, *cache.folder.iterdir())] == [0, 0]


@pytest.mark.parametrize(
    "damaged", [lambda _: b"", lambda _: bytes(4), lambda old: old[:90], lambda old: old[:-1] + b"?"]
)
def test_a_damaged_entry_is_missing_and_can_be_written_again(tmp_path, damaged):
    cache = FeatureCache(tmp_path)
    cache.put("key", ARRAYS)
    [entry] = tmp_path.iterdir()
    entry.write_bytes(damaged(entry.read_bytes()))
    assert cache.get("key") is None
    cache.put("key", ARRAYS)
    assert cache.get("key")


def test_the_entries_unused_for_longest_make_room(tmp_path):
    cache = FeatureCache(tmp_path, limit_bytes=10_000)
    for key in range(30):
        cache.put(key, ARRAYS)
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 10_000
        for path in tmp_path.iterdir():  # a file system's clock is too coarse to order them
            os.utime(path, (path.stat().st_mtime - 10,) * 2)
        assert cache.get(0)
    assert cache.get(29)
    assert cache.get(1) is None


def test_a_cache_that_cannot_be_written_is_mentioned_once(tmp_path, caplog):
    (tmp_path / "file").touch()
    cache = FeatureCache(tmp_path / "file" / "features")
    for key in range(2):
        cache.put(key, ARRAYS)
    assert cache.get(0) is None
    assert len(caplog.records) == 1
