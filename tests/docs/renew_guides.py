"""Runs the guides, and renews their ```output blocks and their pictures.

The picture of NAME.md is docs/images/NAME.svg: the first plot of NAME.html, a report that the guide
writes.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from pages import ROOT, environment, line_of, run_blocks

PLOT = re.compile(r'<svg viewBox="0 0 (\d+) (\d+)".*?>(.*?)</svg>(.*?)</section>', re.DOTALL)
LEGEND_KEY = re.compile(r'<b style="color:(.*?)">●</b> (.*?)</span>')
TEXT_STYLE = re.compile(r"(?<=})(?:\.tags )?text{.*?}")
LEGEND_HEIGHT = 24


def first_plot(report):
    """As a file of its own, with the page's legend and styles of text, on white."""
    width, height, drawing, notes = PLOT.search(report).groups()
    keys = "".join(
        f'<tspan dx="14" fill="{colour}">●</tspan> {name}'
        for colour, name in LEGEND_KEY.findall(notes)
    )
    bottom = int(height) + LEGEND_HEIGHT * bool(keys)
    legend = f'<text y="{bottom - 8}">{keys}</text>' if keys else ""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom}" '
        f'viewBox="0 0 {width} {bottom}" font-family="sans-serif" font-size="11">\n'
        f"<style>{''.join(TEXT_STYLE.findall(report))}</style>\n"
        f'<rect width="100%" height="100%" fill="#fff"/>{drawing}{legend}</svg>\n'
    )


def renew(guide, settings):
    text = guide.read_text()
    with tempfile.TemporaryDirectory() as folder:
        runs = []
        for run in run_blocks(text, folder, settings):
            if run.status:
                sys.exit(f"{guide}:{line_of(run.block)}: exit {run.status}\n{run.messages}")
            runs.append(run)
        report = Path(folder, f"{guide.stem}.html").read_text()
    (ROOT / "docs/images" / f"{guide.stem}.svg").write_text(first_plot(report))
    for run in reversed(runs):
        if run.block["shown"] is not None:
            start, end = run.block.span("shown")
            lines = (f"{line.expandtabs().rstrip()}\n" for line in run.printed.splitlines())
            text = text[:start] + "".join(lines) + text[end:]
    guide.write_text(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where the library and the command are installed")
    parser.add_argument("guides", type=Path, nargs="*", help="all by default")
    args = parser.parse_args()
    for guide in args.guides or sorted(ROOT.glob("docs/guides/*.md")):
        renew(guide, environment(args.prefix.resolve()))


if __name__ == "__main__":
    main()
