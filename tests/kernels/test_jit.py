"""A cached kernel is never stale, and never damaged."""

import os
import shutil
import subprocess
import sys

import pytest

from pipeline.settings import ROOT

KERNEL = """
from pipeline.helper import factor
from pipeline.kernels.jit import kernel

@kernel
def scaled(number):
    return number * factor()
"""
HELPER = "from pipeline.kernels.jit import inline\n@inline\ndef factor():\n    return {}\n"
PROGRAM = "import logging; logging.basicConfig(level='INFO'); from pipeline.scaling import scaled; print(scaled(7))"


@pytest.fixture
def run(tmp_path):
    """The kernel's answer, and whether it had to be compiled."""
    shutil.copytree(ROOT / "pipeline", tmp_path / "pipeline")
    (tmp_path / "pipeline/scaling.py").write_text(KERNEL)
    (tmp_path / "pipeline/helper.py").write_text(HELPER.format(2))

    def run():
        variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        said = subprocess.run([sys.executable, "-B", "-c", PROGRAM], cwd=tmp_path, env=variables, capture_output=True)
        return int(said.stdout), b"compiling" in said.stderr

    return run


def test_a_change_in_another_file_compiles_the_kernel_again(run, tmp_path):
    assert [run(), run()] == [(14, True), (14, False)]
    (tmp_path / "pipeline/helper.py").write_text(HELPER.format(3))
    assert run() == (21, True)


def test_a_damaged_file_is_made_again(run, tmp_path):
    run()
    for ending, damage in (("nbi", lambda _: b""), ("nbc", lambda whole: whole[:900] + bytes(len(whole) - 900))):
        [file] = (tmp_path / "cache").rglob(f"*.{ending}")
        file.write_bytes(damage(file.read_bytes()))
        assert run() == (14, True)
    assert run() == (14, False)
