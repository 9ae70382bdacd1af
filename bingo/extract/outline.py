"""A page's visible text as one string, with marks for its lines, its links and its regions.

An XSLT does the walk, since libxslt is three times as quick at it as Python. The marks are Unicode's
noncharacters. If a page contains them itself, only that page is misread.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from lxml import etree

LINK, LINK_END, _BREAK = "\ufdd0\ufdd1\ufdd2"
HEADING, BOILERPLATE, SUSPECT, MAIN, END = REGIONS = "\ufdd3\ufdd4\ufdd5\ufdd6\ufdd7"  # each on a line alone

_HIDDEN = "template svg select textarea button title noframes noembed".split()
_LINKING = "a area frame iframe".split()
_CONTAINERS = (
    "address article aside blockquote center details dialog div dl fieldset figure footer form header main "
    "nav noscript ol p section table td ul"
).split()
_BLOCKS = [*_CONTAINERS, *"body br caption dd dt figcaption hr li pre summary th tr".split()]
_BOILERPLATE_TAGS = frozenset("nav footer aside dialog".split())
_BOILERPLATE_ROLES = frozenset(
    "navigation banner contentinfo complementary dialog alertdialog search".split()
)
_BOILERPLATE_NAMES = re.compile(
    r"(?:^|[\s_-])(?:nav|navi|navbar|navigation|navheader|navfooter|menu|footer|sidebar|breadcrumbs?"
    r"|(?:cookies?|consent)[_-]?(?:banner|bar|notice|hinweis))(?:$|[\s_-])",
    re.IGNORECASE,
)
_REGION_TAGS = _BOILERPLATE_TAGS | {"header", "main", "noscript"}  # regions even without attributes
_LONGEST_NAMES = 1000
_BREAKS = re.compile(f"{_BREAK}[ {_BREAK}]*")


def _template(tags: str, before: str, after: str) -> str:
    return f'<xsl:template match="{tags}">{before}<xsl:apply-templates/>{after}</xsl:template>'


def _region(tags: str, mark: str) -> str:
    return _template(tags, f"{_BREAK}{mark}{_BREAK}", f"{_BREAK}{END}{_BREAK}")


_WALK = etree.XSLT(
    etree.XML(
        f"""<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
        <xsl:output method="text" encoding="utf-8"/>
        <xsl:template match="script|style"/>
        {_template("|".join(_BLOCKS), _BREAK, _BREAK)}
        <xsl:template match="area|frame|iframe">{LINK}{LINK_END}</xsl:template>
        {_template("a", LINK, LINK_END)}
        {_region("h1|h2|h3|h4|h5|h6", HEADING)}
        {_region("_boilerplate", BOILERPLATE)}
        {_region("_suspect", SUSPECT)}
        {_region("_main", MAIN)}
        </xsl:stylesheet>"""
    )
)


@dataclass(frozen=True)
class Outline:
    marked: str
    anchors: list[etree._Element]  # one for each LINK
    references: list[str]  # their href or src, unresolved


def outline(tree: etree._Element) -> Outline:
    """Modifies the tree, so call it last."""
    etree.strip_elements(tree, *_HIDDEN, with_tail=False)
    regions = [
        (element, kind)
        for element in tree.iter(*_CONTAINERS)
        if (element.keys() or element.tag in _REGION_TAGS) and (kind := _kind(element))
    ]
    for element, kind in regions:  # only now, since `_kind` looks at an element's ancestors
        element.tag = kind
    anchors, references = [], []
    for element in list(tree.iter(*_LINKING)):
        if reference := element.get("href") or element.get("src"):
            anchors.append(element)
            references.append(reference)
        else:
            element.tag = "span"
    return Outline(_BREAKS.sub("\n", str(_WALK(tree)).replace("\n", " ")), anchors, references)


def _kind(element: etree._Element) -> str | None:
    """Class names and <noscript> are only suspect: "with-sidebar" or a <noscript> may wrap the content."""
    tag, role = element.tag, element.get("role")
    if tag == "header":
        if next(element.iterancestors("article", "main", "section"), None) is None:
            return "_boilerplate"
    elif tag in _BOILERPLATE_TAGS or role in _BOILERPLATE_ROLES:
        return "_boilerplate"
    if tag == "main" or role == "main":
        return "_main"
    names = f"{element.get('id')} {element.get('class')}"[:_LONGEST_NAMES]
    return "_suspect" if tag == "noscript" or _is_named_like_boilerplate(names) else None


@lru_cache(maxsize=2000)
def _is_named_like_boilerplate(names: str) -> bool:
    return bool(_BOILERPLATE_NAMES.search(names))
