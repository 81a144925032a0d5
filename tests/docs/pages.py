"""Finds the manual's pages, and runs their ```sh, ```c and ```python blocks.

A C block is a whole program. An ```output block shows what the block before it prints. Commands
that install or time things are fenced as ```console, and are run by other checks.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"^```(?P<language>sh|c|python)\n(?P<code>.*?)^```$(?:\n\n```output\n(?P<shown>.*?)^```$)?",
    re.MULTILINE | re.DOTALL,
)
COMMANDS = {
    "sh": "bash -euo pipefail block.sh",
    "c": "cc -Wall -Werror block.c $(pkg-config --cflags --libs spectral) -lm -o block && ./block",
    "python": f"{sys.executable} block.python",
}


@dataclass
class Run:
    block: re.Match
    status: int
    printed: str
    messages: str


def all_pages():
    return [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def line_of(match):
    return match.string.count("\n", 0, match.start()) + 1


def environment(prefix):
    """For the library and the command under `prefix`, and the SQLite extension in the build."""
    libraries = next(prefix.rglob("libspectral.so")).parent
    return os.environ | {
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(libraries / "pkgconfig"),
        "LD_LIBRARY_PATH": f"{libraries}:{ROOT / 'build/examples/sqlite'}",
    }


def run_blocks(text, folder, settings):
    for block in BLOCK.finditer(text):
        language = block["language"]
        Path(folder, f"block.{language}").write_text(block["code"])
        done = subprocess.run(
            COMMANDS[language],
            shell=True,
            cwd=folder,
            env=settings,
            capture_output=True,
            errors="replace",
        )
        yield Run(block, done.returncode, done.stdout, done.stderr)
