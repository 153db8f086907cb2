import re

import pytest

from pipeline.cli.options import FLAGS
from pipeline.model import DedupError, without_passwords
from pipeline.settings import ROOT, Settings, load_settings


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "settings.toml").write_text(text, "utf-8")
        return tmp_path / "settings.toml"

    return write


def test_flags_outrank_variables_which_outrank_the_file(config, monkeypatch):
    monkeypatch.setenv("GATHER_DEDUP_TABLE", "variable")
    monkeypatch.setenv("GATHER_DEDUP_PREFIX", "variable")
    settings = load_settings(config('\ufefftable = "file"\r\nprefix = "file"\r\nid-column = "file"'), table="flag")
    assert (settings.table, settings.prefix, settings.id_column, settings.content_column) == (
        "flag",
        "variable",
        "file",
        "content",
    )


def test_a_flag_for_one_schedule_outranks_a_file_for_the_other(config):
    assert load_settings(config('cron = "0 * * * *"'), every="5m").cron == ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("treshold = 0.7", "Unknown setting treshold in .* Did you mean threshold"),
        ("threshold = 7", "threshold in .* will not do"),
        ('threads = "many"', "threads in .* will not do"),
        ('[[sources]]\ntabel = "a"', "Unknown setting tabel under .* Did you mean table"),
        ('[[sources]]\nwhere = "a"', "names no table"),
        ("table = articles", "not valid TOML.*line 1"),
        ('every = "1m"\ncron = "* * * * *"', "Keep one"),
    ],
)
def test_bad_files(config, text, message):
    with pytest.raises(DedupError, match=message):
        load_settings(config(text))


@pytest.mark.parametrize(
    "url", ["mysql://u:hunter2@localhost/gather", "mysql:/u:hunter2@db", "u:hunter2@localhost/gather"]
)
def test_a_misplaced_url_keeps_its_password(url):
    assert "hunter2" not in without_passwords(f"Cannot read {url}: no such file.")
    with pytest.raises(DedupError, match="goes in --db"):
        load_settings(table=url)


def test_misspelt_variable(monkeypatch):
    monkeypatch.setenv("GATHER_DEDUP_TABEL", "news")
    with pytest.raises(DedupError, match="Unknown setting GATHER_DEDUP_TABEL"):
        load_settings()


def test_what_kubernetes_sets_for_a_service_is_no_setting(monkeypatch):
    for name in ("PORT", "MYSQL_PORT", "PORT_8080_TCP", "MYSQL_SERVICE_HOST", "SERVICE_PORT_HTTP", "PORT_80_TCP_ADDR"):
        monkeypatch.setenv(f"GATHER_DEDUP_{name}", "tcp://127.0.0.1:3306")
    assert load_settings().port == 8080
    monkeypatch.setenv("GATHER_DEDUP_PORT", "9000")
    assert load_settings().port == 9000


def test_each_source_takes_what_it_leaves_out_from_the_settings_around_it(config):
    text = 'table = "news"\nwhere = "shown"\n[[sources]]\ntable = "flash_*"\ncontent-column = "body"'
    found = [
        (source.table, source.content_column, source.where) for source in load_settings(config(text)).source_settings
    ]
    assert found == [("flash_*", "body", "shown"), ("news", "content", "shown")]


def test_files_are_named_relative_to_the_configuration(config, tmp_path):
    assert load_settings(config('stop_words = "stop.txt"')).stop_words == str(tmp_path / "stop.txt")


def test_the_example_and_the_flags_cover_every_setting(config):
    example = (ROOT / "config/gather-dedup.example.toml").read_text("utf-8")
    names = set(Settings.__struct_fields__) - {"password", "token", "sources", "given"}
    assert set(re.findall(r"(?m)^# (\w+) = ", example)) == names == FLAGS.keys() - {"config"}
    assert load_settings(config(re.sub(r"(?m)^# (?!cron)(\w+ = )", r"\1", example))).threads == 4
