"""Reads a data set of an R package, without R."""

import bz2
import lzma
import warnings
import zlib
from pathlib import Path
from typing import Any

import rdata
from packages import Package


def lazy_entry(index_path: Path, name: str) -> bytes:
    """A lazy-load database is a run of compressed objects, each after its length in four bytes."""
    index = rdata.read_rds(index_path)
    start, size = index["variables"][name]
    entry = index_path.with_suffix(".rdb").read_bytes()[start + 4 : start + size]
    if index["compressed"][0] == 1:
        return zlib.decompress(entry)
    method, packed = entry[:1], entry[1:]
    if method == b"Z":
        return lzma.decompress(packed, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2}])
    return bz2.decompress(packed) if method == b"2" else packed


def r_object(package: Package, name: str) -> Any:
    with warnings.catch_warnings():
        # Classes that rdata does not know become plain lists and namespaces, which serve.
        warnings.simplefilter("ignore")
        for path in package.folder().rglob(f"data/{name}.[rR][dD]a*"):
            return next(iter(rdata.read_rda(path, default_encoding="utf8").values()))
        entry = lazy_entry(package.file("data/Rdata.rdx"), name)
        parsed = rdata.parser.parse_data(entry, extension=".rds")
        return rdata.conversion.convert(parsed, default_encoding="utf8")
