"""Read the code, links and headings of the project's Markdown."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
_FENCED = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")
_SPAN = re.compile(r"`([^`]+)`")
_COMMAND = re.compile(r"(\w+=\S+ )*(\S*/)?(lexloom|python|pytest|make|echo) ")


class Block(NamedTuple):
    language: str
    text: str


@dataclass(frozen=True)
class Page:
    path: Path

    def __str__(self):
        return str(self.path.relative_to(ROOT))

    @property
    def blocks(self):
        """A block that starts with a command is shell, whatever its label."""
        found = _FENCED.findall(self.path.read_text("utf-8"))
        return [Block("sh" if _COMMAND.match(text) else label, text) for label, text in found]

    @property
    def prose(self):
        return _FENCED.sub("", self.path.read_text("utf-8"))

    @property
    def spans(self):
        return [" ".join(span.split()) for span in _SPAN.findall(self.prose)]

    @property
    def links(self):
        """Those that stay within the project."""
        targets = re.findall(r"\]\(([^)]+)\)", _SPAN.sub("", self.prose))
        return [target for target in targets if "://" not in target]

    @property
    def anchors(self):
        """As GitHub spells them."""
        headings = re.findall(r"(?m)^#+ (.*)", self.prose)
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(script):
    """The words of each command in a shell block."""
    lines = script.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


PAGES = [Page(path) for path in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]]
