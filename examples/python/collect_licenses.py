"""Gathers the licences of the libraries that the manylinux wheel carries, a folder for each.

Usage: collect_licenses.py ENVIRONMENT FOLDER, where conda-forge's packages are in ENVIRONMENT.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

COMMON = Path("/usr/share/common-licenses")
GCC_SOURCE = "https://gcc.gnu.org/releases.html"


class Library(NamedTuple):
    package: str
    source: str
    # The packages only name these licences.
    common_texts: tuple[str, ...] = ()


FROM_CONDA = {
    "libblas": Library("libblas", "https://www.netlib.org/lapack/"),
    "liblapack": Library("liblapack", "https://www.netlib.org/lapack/"),
    "libgfortran": Library("libgfortran5", GCC_SOURCE, ("GPL-3",)),
    "libgomp": Library("libgomp", GCC_SOURCE, ("GPL-3",)),
    "libquadmath": Library("libgcc", GCC_SOURCE, ("GPL-3", "LGPL-2.1")),
    "libisal": Library("isa-l", "https://github.com/intel/isa-l"),
    "libutf8proc": Library("libutf8proc", "https://github.com/JuliaStrings/utf8proc"),
    "libxxhash": Library("xxhash", "https://github.com/Cyan4973/xxHash"),
}
FROM_DEBIAN = {
    "libcsv": Library("libcsv3", "https://sources.debian.org/src/libcsv/", ("LGPL-2.1",)),
}


def from_conda(environment: Path, package: str) -> tuple[str, list[Path]]:
    """The package's origin and version, and its licence files."""
    record = json.loads(next(environment.glob(f"conda-meta/{package}-[0-9]*.json")).read_text())
    texts = list(Path(record["extracted_package_dir"]).glob("info/licenses/*"))
    texts += [environment / name for name in record["files"] if name.startswith("share/licenses/")]
    return f"conda-forge's {package} {record['version']}, build {record['build']}", texts


def from_debian(package: str) -> tuple[str, list[Path]]:
    version = subprocess.check_output(["dpkg-query", "-W", "-f=${Version}", package], text=True)
    return f"Debian's {package} {version}", [Path("/usr/share/doc", package, "copyright")]


def write(folder: Path, library: Library, origin: str, texts: list[Path]) -> None:
    if not texts:
        sys.exit(f"{origin} has no licence file")
    folder.mkdir(parents=True)
    for text in texts + [COMMON / name for name in library.common_texts]:
        shutil.copy(text, folder)
    notice = f"libspectral.libs holds {folder.name} from {origin}.\nSource: {library.source}\n"
    (folder / "ORIGIN").write_text(notice)


def main() -> None:
    environment, folder = map(Path, sys.argv[1:])
    for name, library in FROM_CONDA.items():
        write(folder / name, library, *from_conda(environment, library.package))
    for name, library in FROM_DEBIAN.items():
        write(folder / name, library, *from_debian(library.package))


if __name__ == "__main__":
    main()
