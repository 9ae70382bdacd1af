"""Reads an office file's format, text, headings and links. It is run by `capped_process`.

Only `anydoc.to_document` is used, which has no way to the library's hosted OCR service.
"""

import sys
from collections.abc import Iterable, Iterator

import anydoc

_HEADINGS_WITHIN = 10  # lines
_LONGEST_URL, _LONGEST_ANCHOR = 2000, 200


def read(data: bytes, most_characters: int, most_links: int) -> dict[str, object]:
    content = _Content(most_links)
    document = _open(data)
    text, length = list[str](), 0
    for line in content.lines([*document.blocks, *(one for note in document.notes for one in note.blocks)]):
        text.append(line)
        if (length := length + len(line) + 1) >= most_characters:
            break
    return {
        "format": anydoc.format_from_bytes(data),
        "text": "\n".join(text)[:most_characters],
        "headings": [line for line in text[:_HEADINGS_WITHIN] if line in content.headings],
        "links": content.links,
    }


def _open(data: bytes) -> anydoc.Document:
    try:
        return anydoc.to_document(data)
    except anydoc.EncryptedError:
        sys.exit("it is locked with a password")
    except anydoc.ResourceLimitError:
        sys.exit("it unpacks to more than the limit, as an archive bomb does")
    except anydoc.UnsupportedError:
        sys.exit("it is damaged, or is binary data of another format")
    except anydoc.ConvertError:
        sys.exit("it is damaged")


class _Content:
    """Turns blocks into lines of plain text, and notes the headings and links on the way."""

    def __init__(self, most_links: int) -> None:
        self.headings: set[str] = set()
        self.links: dict[str, str] = {}  # anchors by target
        self._most_links = most_links

    def lines(self, blocks: Iterable[anydoc.Block]) -> Iterator[str]:
        return (line for block in blocks for line in self._lines(block) if line.strip())

    def _lines(self, block: anydoc.Block) -> Iterator[str]:
        line = block.text or self._text(block.content or [])
        if block.kind == "heading":
            self.headings.add(line)
        yield line
        yield from self.lines(block.blocks or [])
        for item in block.list.items if block.list else []:
            yield from self.lines(item.blocks)
        if table := block.table:
            for row in table.grid:
                parts = self.lines(one for slot in row if (cell := slot.cell) for one in cell.blocks)
                yield from [" ".join(parts)] if table.kind == "data" else parts

    def _text(self, inlines: Iterable[anydoc.Inline]) -> str:
        return "".join(map(self._inline, inlines))

    def _inline(self, inline: anydoc.Inline) -> str:
        if inline.kind == "line_break":
            return "\n"
        text = inline.text or self._text(inline.content or [])
        target = inline.target
        is_wanted = target and target.kind != "anchor" and len(self.links) < self._most_links
        if target and is_wanted and len(target.value) <= _LONGEST_URL:
            self.links.setdefault(target.value, text[:_LONGEST_ANCHOR])
        return text
