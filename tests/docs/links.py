"""Checks that the links between pages lead to a file, and their #anchors to a heading."""

import re
import sys
from collections import Counter
from functools import cache

from pages import all_pages, line_of

FENCED = re.compile(r"^ *```.*?^ *```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ +(.*)$", re.MULTILINE)
# A target with a colon is outside the project.
LINK = re.compile(r"\]\((?P<file>[^):#]*)(?:#(?P<anchor>[^)]*))?\)")


def prose_of(page):
    """The page with its code blocks blanked, so that lines keep their numbers."""
    return FENCED.sub(lambda block: "\n" * block[0].count("\n"), page.read_text())


@cache
def anchors_of(page):
    """As GitHub makes them: lower case, no punctuation, hyphens for spaces, repeats numbered."""
    names = Counter(
        re.sub(r"[^\w -]", "", LINK.sub("", heading).strip().lower()).replace(" ", "-")
        for heading in HEADING.findall(prose_of(page))
    )
    return {f"{name}-{i}" if i else name for name, count in names.items() for i in range(count)}


def broken_links(page):
    for link in LINK.finditer(prose_of(page)):
        file, anchor = link.groups()
        target = page.parent / file if file else page
        if not target.exists():
            yield f"{page}:{line_of(link)}: there is no {file}"
        elif anchor and target.suffix == ".md" and anchor not in anchors_of(target):
            yield f"{page}:{line_of(link)}: {target.name} has no heading for #{anchor}"


if __name__ == "__main__":
    sys.exit("\n".join(fault for page in all_pages() for fault in broken_links(page)) or None)
