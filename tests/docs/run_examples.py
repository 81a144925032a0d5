"""Runs the manual: each page's ```sh, ```c and ```python blocks, in order, in an empty folder.

A C block is a whole program. Commands that install or time things are fenced as ```console, and
are run by other checks. Links between files are checked too.

Usage: run_examples.py PREFIX, where the library and the command are installed under PREFIX.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(sh|c|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\(([^):#]+)(?:#[^)]*)?\)")
COMMANDS = {
    "sh": "bash -euo pipefail block.sh",
    "c": "cc -Wall -Werror block.c $(pkg-config --cflags --libs spectral) -lm -o block && ./block",
    "python": f"{sys.executable} block.python",
}


def environment(prefix):
    libraries = next(prefix.rglob("libspectral.so")).parent
    return os.environ | {
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(libraries / "pkgconfig"),
        "LD_LIBRARY_PATH": str(libraries),
    }


def faults_of(page, settings):
    text = page.read_text()
    for target in LINK.findall(text):
        if not (page.parent / target).exists():
            yield f"{page}: the link to {target} is broken"
    with tempfile.TemporaryDirectory() as folder:
        for block in BLOCK.finditer(text):
            language, code = block.groups()
            Path(folder, f"block.{language}").write_text(code)
            run = subprocess.run(
                COMMANDS[language], shell=True, cwd=folder, env=settings, capture_output=True
            )
            if run.returncode:
                line = text.count("\n", 0, block.start()) + 1
                yield f"{page}:{line}: exit {run.returncode}\n{run.stderr.decode()}"


def main():
    settings = environment(Path(sys.argv[1]).resolve())
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    failed = 0
    for page in pages:
        faults = list(faults_of(page, settings))
        failed += bool(faults)
        print(*faults, sep="\n", end="\n" * bool(faults))
    print(f"docs: {len(pages) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
