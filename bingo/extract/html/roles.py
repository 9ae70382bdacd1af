"""What a block is for, as its tag, its attributes and the words in its class and id suggest."""

import re
from enum import IntEnum, auto
from functools import lru_cache

from turbohtml import Element


class BlockRole(IntEnum):
    MAIN = auto()
    BODY = auto()  # of an article or a post
    FRAME = auto()  # declared to be no content
    HEADER = auto()
    HIDDEN = auto()
    SUSPECT = auto()  # named like boilerplate, as wrappers of the content are too
    COMMENTS = auto()
    FORM = auto()
    CAPTION = auto()
    DETAILS = auto()  # who wrote it, when, and under which tags


_BY_TAG = dict.fromkeys("nav footer dialog button aside video audio canvas".split(), BlockRole.FRAME) | {
    "main": BlockRole.MAIN,
    "header": BlockRole.HEADER,
    "noscript": BlockRole.SUSPECT,
    "figcaption": BlockRole.CAPTION,
    "form": BlockRole.FORM,
}
_BY_ARIA = dict.fromkeys(
    "navigation banner contentinfo complementary dialog alertdialog search menu menubar toolbar".split(),
    BlockRole.FRAME,
) | {"main": BlockRole.MAIN}
_TELLING = frozenset("class id role itemprop hidden style".split())
_NOTES = ("note", "doc-footnote", "doc-endnote")
_BY_NAME = {
    BlockRole.COMMENTS: (
        r"(?:no|post)?comments?|comment(?:list|form)|kommentare?|commentaires?|comentarios|disqus|respond"
        r"|trackbacks?"
    ),
    BlockRole.SUSPECT: (
        r"\w*(?:navi|navigation|navbar|menu|menue|footer|sidebar|breadcrumbs?|newsletter|banner)"
        r"|(?:footer|sidebar|breadcrumb|related|social|share|cookie|newsletter)\w*|(?:sub|top|main)?nav"
        r"|navheader|masthead|toolbar|pager|pagination|paging|prev|previous|skip|editsection|searchform"
        r"|search (?:form|box)|widget area|side ?(?:col|column|box|content)|noprint|no print|nocontent"
        r"|consent|gdpr|popup|modal|overlay|login|signup|subscribe|subscription|paywall|cta|donate|donation"
        r"|sharing|follow (?:us|me)|rating|feedback|copyright|disclaimer|legal"
        r"|recommend\w*|popular|most ?(?:viewed|read)|trending|(?:read|see) (?:more|also|next)|readmore"
        r"|more (?:on|from|\w+s)|promo|promotion|sponsor(?:ed)?|ads?|advert\w*|werbung|anzeige|bio"
        r"|(?:author|autor|autoren) ?(?:box|bio|info|description|profile|details|card)|about (?:the )?author"
    ),
    BlockRole.CAPTION: r"\w*caption|credits?|bildunterschrift|gallery|slideshow|slider|carousel",
    BlockRole.DETAILS: (
        r"byline|\w*meta|metadata|postmetadata|tags|taglist|tagcloud|topics|categories|authors?|autor|kicker|date"
        r"|timestamp|(?:post|entry|article) ?(?:info|utility|tools|actions)|btn|button"
    ),
    BlockRole.BODY: r"(?:article|entry|post|story) ?(?:body|content|text)",
}
_NAMED = {role: re.compile(rf"\b(?:{words})\b") for role, words in _BY_NAME.items()}
_WORD = re.compile(r"[A-Z]?[a-z]+")
# These tell a state, a subject or a style, as do "has-sidebar", "tag-social" and "md:ad-2".
_NO_NAME = re.compile(
    r"(?:^|[-_])(?:has|with|without|is|no(?!-print))[-_]|^(?:tag|category|author)-(?!box|bio|info)|[:\[]"
)
_UNSEEN = frozenset(
    "sr-only visually-hidden visuallyhidden screen-reader-text screenreader hidden d-none".split()
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|table|inline)")
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CHAPTER = re.compile(r"\b(?:ref)?sect(?:ion|\d)$|^(?:chapter|refentry|table|example|figure)$")
_ANCHORED_TAGS = frozenset("dt dd h1 h2 h3 h4 h5 h6 pre".split())
_LONGEST_NAMES = 500


def role_of(element: Element, tag: str) -> BlockRole | None:
    count, attribute = len(element.attrs), element.attr
    if not count:
        return _BY_TAG.get(tag)
    if count == 1 and tag not in _BY_TAG and (classes := attribute("class")):
        return _named(classes[:_LONGEST_NAMES])
    if _TELLING.isdisjoint(element.attrs):
        return _BY_TAG.get(tag)
    aria = attribute("role")
    if (declared := _BY_ARIA.get(aria or "") or _BY_TAG.get(tag)) and declared is not BlockRole.FORM:
        is_note = aria in _NOTES or (tag == "aside" and "footnote" in (attribute("class") or ""))
        return None if is_note else declared
    if attribute("itemprop") == "articleBody":
        return BlockRole.BODY
    if attribute("hidden") == "" or ((style := attribute("style")) and _NOT_DISPLAYED.search(style)):
        return None if aria == "tabpanel" else BlockRole.HIDDEN
    classes, identifier = (attribute("class") or "")[:_LONGEST_NAMES], attribute("id")
    role = _named(classes)
    if identifier and not role and not _is_link_target(element, tag, classes):
        role = _named(identifier[:_LONGEST_NAMES])
    return role or declared


def is_named_by_id(element: Element) -> bool:
    """Whether its class has no part in its role."""
    return not _named((element.attr("class") or "")[:_LONGEST_NAMES])


def _is_link_target(element: Element, tag: str, classes: str) -> bool:
    """A manual's ids name subjects, and it may well have a section on comments or menus."""
    if tag in _ANCHORED_TAGS or _CHAPTER.search(classes):
        return True
    return tag == "section" and isinstance(element.parent, Element) and element.parent.tag == tag


@lru_cache(maxsize=5000)
def _named(names: str) -> BlockRole | None:
    if not _UNSEEN.isdisjoint(names.split()) and not _SHOWN_WHEN_WIDE.search(names):
        return BlockRole.HIDDEN
    telling = (name for name in names.split() if not _NO_NAME.search(name))
    words = "/".join(" ".join(_WORD.findall(name)) for name in telling).lower()
    return next((role for role, pattern in _NAMED.items() if pattern.search(words)), None)
