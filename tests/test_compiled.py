"""The cache of compiled code."""

import os
import subprocess
import sys


def test_a_kernel_follows_an_edit_to_its_callee_in_another_file(tmp_path):
    package, header = tmp_path / "toy", "from rbalign.compiled import kernel\n"
    package.mkdir()
    (package / "caller.py").write_text(f"{header}from .callee import g\n@kernel\ndef f():\n    return g()\n")
    for answer in ("1", "22"):
        (package / "callee.py").write_text(f"{header}@kernel\ndef g():\n    return {answer}\n")
        printed = subprocess.check_output(
            [sys.executable, "-c", "from toy.caller import f; print(f())"],
            cwd=tmp_path,
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
            text=True,
        )
        assert printed.strip() == answer
