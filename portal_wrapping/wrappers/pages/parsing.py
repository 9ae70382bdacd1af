"""From HTML to a tree, within limits."""

from collections.abc import Collection
from itertools import dropwhile

from lxml import etree

from portal_wrapping.wrappers.errors import WrapperError

MAX_CHARACTERS = 10_000_000
MAX_TAGS = 400_000
MAX_PAGES = 100

_OF_HEAD = frozenset({"base", "link", "meta", "noscript", "script", "style", "template", "title"})


def parse(html: str) -> etree._Element:
    """Parse a page, and drop what is not visible text, such as scripts, styles and comments."""
    if _exceeds([html], 1):
        raise WrapperError(f"A page may have {MAX_CHARACTERS:,} characters and {MAX_TAGS:,} tags at most.")
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    root = etree.fromstring(html.lstrip("\ufeff").encode(errors="replace") or b" ", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise WrapperError("A page may nest its elements 2,048 deep at most.")
    if root is None:
        return etree.Element("html")
    for stray in list(root.itersiblings()):  # what follows </html>, which browsers show
        root.append(stray)
    _end_head(root)
    etree.strip_elements(root, "script", "style", "template", "svg", with_tail=False)
    etree.strip_tags(root, "tbody")  # browsers add it to the pages that they save
    return root


def _end_head(root: etree._Element) -> None:
    """Without a <body> tag, the parser leaves elements that it does not know, like <main>, in the head."""
    if strays := list(dropwhile(lambda element: element.tag in _OF_HEAD, root.iterfind("head/*"))):
        if (body := root.find("body")) is None:
            body = etree.SubElement(root, "body")
        strays[-1].tail, body.text = (strays[-1].tail or "") + (body.text or ""), None
        body[:0] = strays


def check_sample_size(pages: Collection[str]) -> None:
    """Together, the pages to learn from may be twice as large as one page."""
    if len(pages) > MAX_PAGES or _exceeds(pages, 2):
        raise WrapperError(
            f"A wrapper is learned from at most {MAX_PAGES} pages, with {2 * MAX_CHARACTERS:,} characters "
            f"and {2 * MAX_TAGS:,} tags together. A handful of pages is enough."
        )


def _exceeds(pages: Collection[str], times: int) -> bool:
    characters, tags = times * MAX_CHARACTERS, times * MAX_TAGS
    size = sum(map(len, pages))
    return size > characters or (size > tags and sum(html.count("<") for html in pages) > tags)
