"""The public headers' declarations, in the notation of libspectral._native."""

import re
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "include" / "spectral"
TEXTS = [path.read_text() for path in HEADERS.glob("*.h") if path.name != "mpi.h"]
SOURCE = re.sub(r"/\*.*?\*/", "", "\n".join(TEXTS), flags=re.DOTALL)
SCALARS = dict.fromkeys(re.findall(r"typedef int32_t (\w+);", SOURCE), "i") | {
    "void": "v",
    "spectral_status": "s",
    "int32_t": "i",
    "int64_t": "l",
    "double": "d",
}
POINTERS = {r"spectral_context \*\w+": "C", r"const char \*\w*": "S", r"void \*user": "O"}


def letter(declaration):
    declaration = " ".join(declaration.split())
    if "*" not in declaration:
        return SCALARS[declaration.split()[0]]
    return next((code for form, code in POINTERS.items() if re.fullmatch(form, declaration)), "P")


def signatures(opening):
    found = re.findall(opening + r"\s+([\w\s*]+?)\s*\bspectral_(\w+)\(([^)]*)\);", SOURCE)
    return {
        name: letter(result) + ":" + "".join(map(letter, arguments.split(","))).replace("v", "")
        for result, name, arguments in found
    }


FUNCTIONS = signatures("SPECTRAL_API")
CALLBACKS = signatures("typedef")
CONSTANTS = {
    name.lower(): int(value)
    for name, value in re.findall(r"SPECTRAL_(\w+) (?:= |\()(-?\d+)", SOURCE)
}
