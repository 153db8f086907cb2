"""An index that is kept in files gives the same answers, whatever has become of the files."""

import pytest

import pipeline
from pipeline.sync import searching
from tests.crawl import story


@pytest.fixture
def files(crawl, tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.sync.shards.MEMORY_ENTRIES", 3000)
    monkeypatch.setattr("pipeline.sync.searching.WINDOW_ENTRIES", 2000)
    monkeypatch.setattr("pipeline.sync.searching.TASK_KEYS", 5000)
    monkeypatch.setattr("pipeline.db.source.splitting.TASK_BYTES", 100_000)
    monkeypatch.setattr("pipeline.sync.one_pass.TASK_BYTES", 100_000)
    monkeypatch.setattr("pipeline.sync.searching.cache_path", lambda *_: tmp_path)
    crawl.add(*((number, story(number % 300)) for number in range(400)))
    crawl.run()
    assert crawl.copies() == {number + 300: number for number in range(100)}
    searching._shards.clear()  # As in a new process.
    return lambda: list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole,
        lambda _: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: bytes(len(whole)),
        lambda whole: bytes(50_000) + whole[50_000:],
        lambda whole: whole[:-5000] + whole[:5000],
        None,
    ],
    ids=["none", "emptied", "cut", "zeroed", "partly zeroed", "misdirected", "removed"],
)
@pytest.mark.parametrize("added", [1, 250], ids=["searched", "merged"])
@pytest.mark.parametrize("few", [0, 1000], ids=["mapped", "read"])
def test_a_damaged_file_is_made_again(crawl, files, monkeypatch, damage, added, few):
    monkeypatch.setattr("pipeline.sync.shards.FEW_KEYS", few)
    [file] = files()
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    crawl.add(*((1000 + number, story(number)) for number in range(added)))
    crawl.run()
    assert crawl.copies().items() >= {1000 + number: number for number in range(added)}.items()
    assert len(files()) == 1


def test_a_check_uses_the_file_and_not_one_of_an_earlier_edition(crawl, files):
    [file] = files()
    written, stale = file.stat().st_mtime_ns, file.read_bytes()
    with pipeline.Checker(crawl.url) as checker:
        assert checker.check(story(250))[0].article_id == 250
        assert file.stat().st_mtime_ns == written
        crawl.sql("DELETE FROM articles WHERE id < 10")
        crawl.run(rebuild=True)
    searching._shards.clear()
    file.write_bytes(stale)
    with pipeline.Checker(crawl.url) as checker:
        assert checker.check(story(250))[0].article_id == 250


def test_a_sound_file_is_not_taken_for_damaged(crawl, files, monkeypatch):
    monkeypatch.delattr("pipeline.sync.shards.Shard.discard")
    with pipeline.Checker(crawl.url) as checker:
        assert [match.article_id for match in checker.check(story(7))] == [7, 307]
        assert checker.check("") == []
