import os
import subprocess
import sys
from pathlib import Path

PROGRAM = """
import logging, sys
sys.path.insert(0, sys.argv[1])
import lexloom.jit
lexloom.jit._OUR_PACKAGES.add("helper")
logging.basicConfig(level="INFO")
from caller import answer
print(answer())
"""


def test_a_kernel_is_cached_until_its_helper_changes(tmp_path):
    (tmp_path / "caller.py").write_text(
        "from lexloom.jit import kernel\nfrom helper import value\n"
        "@kernel\ndef answer():\n    return value()\n"
    )

    def run(value):
        (tmp_path / "helper.py").write_text(
            f"from lexloom.jit import inline\n@inline\ndef value():\n    return {value}\n"
        )
        done = subprocess.run(
            [sys.executable, "-B", "-c", PROGRAM, tmp_path],
            cwd=Path(__file__).parent.parent,
            env=os.environ | {"LEXLOOM_CACHE": str(tmp_path / "cache")},
            capture_output=True,
            text=True,
            check=True,
        )
        return int(done.stdout), "Compiling" in done.stderr

    assert [run(1), run(1), run(2)] == [(1, True), (1, False), (2, True)]
    for path in (tmp_path / "cache").iterdir():
        os.truncate(path, 30)
    assert [run(2), run(2)] == [(2, True), (2, False)]
