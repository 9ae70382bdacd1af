"""The tree that a browser builds, mended where broken markup would hide text."""

import re
from operator import attrgetter
from time import thread_time

from turbohtml import Document, Element, IncrementalParser, parse

from bingo.extract.markup import MAX_ATTRIBUTES, UnreadableError

_SAFE_LENGTH = 200_000
_SAFE_TAGS = 50_000
_CHUNK = 8192
_SECONDS_A_MILLION = 2.0  # characters; real pages take a hundredth of that
_UNSHOWN = frozenset("template svg style noframes noembed datalist annotation annotation-xml rp".split())
_HIDING = frozenset("aside nav header footer dialog button select video audio canvas".split())
_NOTABLE = tuple(_UNSHOWN | _HIDING)
_STYLES = "b big code em font i nobr s small strike strong tt u".split()
_STYLE_START, _STYLE_END = (re.compile(rf"{sign}(?i:{'|'.join(_STYLES)})(?=[\s/>])") for sign in ("<", "</"))
_VOID = "area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr"
_start_tag = re.compile(rf"(?!(?i:{_VOID})(?:\s|$))([A-Za-z][\w:-]*)(?:\s[^>]*[\s\"']|\s)?").fullmatch
_is_declared_xml = re.compile(r"\s*<\?xml\s").match


def build_tree(markup: str, is_xml: bool = False) -> Document:
    """Without what is never shown."""
    if is_xml or _is_declared_xml(markup):
        markup = _with_end_tags(markup)
    if len(markup) > _SAFE_LENGTH and markup.count("<") > _SAFE_TAGS:
        markup = _without_repeated_styles(markup)
    tree = _parse(markup)
    notable = list(tree.iter_elements(_NOTABLE))
    if _lacks_end_tags(notable, markup):
        tree = _parse(markup, locations=True)
        _disarm_unclosed(tree)
        notable = list(tree.iter_elements(_NOTABLE))
    for element in notable:
        if element.tag in _UNSHOWN:
            element.extract()
    return tree


def _with_end_tags(markup: str) -> str:
    """In XML any tag may close itself, which an HTML parser ignores."""
    parts, start, copied = [], 0, 0
    while (end := markup.find("/>", start)) >= 0:
        if (name := markup.rfind("<", start, end) + 1) and (tag := _start_tag(markup, name, end)):
            parts += [markup[copied:end], f"></{tag[1]}>"]
            copied = end + 2
        start = end + 2
    return "".join([*parts, markup[copied:]])


def _without_repeated_styles(markup: str) -> str:
    """The parser repeats each open <b>, <font> and the like in every block, but no <acronym>."""
    return _STYLE_START.sub("<acronym", _STYLE_END.sub("</acronym", markup))


def _lacks_end_tags(elements: list[Element], markup: str) -> bool:
    """An unclosed element takes in all that follows it, except that a button ends at the next one."""
    tags = [element.tag for element in elements]
    doubtful = {one.tag for one in elements if one.next_sibling is None or one.tag == "button"}
    return any(markup.count(f"</{tag}") < tags.count(tag) for tag in doubtful & _HIDING)


def _disarm_unclosed(tree: Document) -> None:
    """There is no telling where such an element was meant to end, so it becomes a plain block."""
    for element in list(tree.iter_elements(tuple(_HIDING))):
        is_only_options = element.tag == "select" and not element.select_one("p, div, li, a")
        if (location := element.source_location) and not location.end_tag and not is_only_options:
            element.wrap(Element("div"))
            element.unwrap()


def _parse(markup: str, locations: bool = False) -> Document:
    if len(markup) <= _SAFE_LENGTH:
        return parse(markup, positions=False, source_locations=locations)
    tree = _parse_in_time(markup, locations)
    repeatable = tree.iter_elements(("a", *_STYLES))
    if max(map(len, map(attrgetter("attrs"), repeatable)), default=0) > MAX_ATTRIBUTES:
        raise UnreadableError(f"HTML with more than {MAX_ATTRIBUTES} attributes on one element")
    return tree


def _parse_in_time(markup: str, locations: bool) -> Document:
    """The standard's algorithm takes quadratic time for some nestings, such as lists in endless <div>s."""
    deadline = thread_time() + _SECONDS_A_MILLION * (1 + len(markup) / 1e6)
    parser = IncrementalParser(positions=False, source_locations=locations)
    for start in range(0, len(markup), _CHUNK):
        parser.feed(markup[start : start + _CHUNK])
        if thread_time() > deadline:
            raise UnreadableError("HTML that is nested too deeply to parse")
    return parser.close()
