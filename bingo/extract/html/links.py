"""A page's links, with their anchors and the words around them."""

from itertools import accumulate, islice

from turbohtml import Element

from bingo.extract.html.head import Head
from bingo.extract.html.layout import Layout
from bingo.extract.markup import MAX_LINKS, one_line
from bingo.model.directives import NOFOLLOW
from bingo.model.document import Link
from bingo.model.urls import without_anchor

_CONTEXT_WORDS = 8
_CONTEXT_CHARACTERS = 120
_LONGEST_ANCHOR = 200
_MAX_TRIES = 20  # to find a better link to a target; the parser repeats an open link with its attributes
_MAX_PARTS = 20  # elements searched for an alt or title, in a link without text


def read_links(layout: Layout, head: Head) -> tuple[Link, ...]:
    """One link for each target: the first that has anchor text and may be followed."""
    links = {link.url: link for link in head.links}
    text, offsets = "".join(layout.pieces), [0, *accumulate(map(len, layout.pieces))]
    done = {""}
    tries: dict[str, int] = {}
    for anchor in layout.anchors:
        if (reference := without_anchor(anchor.reference)) in done:
            continue
        url = head.resolve(reference)
        known = links.get(url or "")
        tries[reference] = tried = tries.get(reference, 0) + 1
        is_settled = known and (known.is_listing or (known.anchor and not known.nofollow))
        if not url or is_settled or tried > _MAX_TRIES:
            done.add(reference)
            continue
        nofollow = NOFOLLOW in (anchor.element.attr("rel") or "").lower()
        if not (known and nofollow):
            start, end = offsets[anchor.start], offsets[anchor.end]
            words = one_line(text[start : min(end, start + 5 * _LONGEST_ANCHOR)]) or _label(anchor.element)
            links[url] = Link(url, words[:_LONGEST_ANCHOR], _context(text, start, end), nofollow)
            if words and not nofollow:
                done.add(reference)
        if len(links) == MAX_LINKS:
            break
    return tuple(links.values())


def _label(link: Element) -> str:
    parts = islice(link.iter_elements(include_self=True), _MAX_PARTS)
    label = next(filter(None, (part.attr("alt") or part.attr("title") for part in parts)), "")
    return one_line(label[: 5 * _LONGEST_ANCHOR])


def _context(text: str, start: int, end: int) -> str:
    before = text[max(start - _CONTEXT_CHARACTERS, 0) : start].rsplit(None, _CONTEXT_WORDS)
    after = text[end : end + _CONTEXT_CHARACTERS].split(None, _CONTEXT_WORDS)
    words = " ".join(before[-_CONTEXT_WORDS:] + after[:_CONTEXT_WORDS])
    return words if words.isprintable() else one_line(words)
