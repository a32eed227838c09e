"""Run the bash and python blocks of the given Markdown files, those of each file in one empty folder."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

INTERPRETERS = {"bash": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}

for page in map(Path, sys.argv[1:]):
    with tempfile.TemporaryDirectory() as folder:
        blocks = re.findall(
            r"^```(bash|python)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
        )
        for language, code in blocks:
            print(f"{page.name}: {code.splitlines()[0]}", flush=True)
            subprocess.run([*INTERPRETERS[language], code], cwd=folder, check=True)
