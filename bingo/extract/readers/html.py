"""HTML: the headline, the main text, the metadata, and the links with their context."""

from turbohtml import Element

from bingo.extract.barriers import barrier
from bingo.extract.html.claims import Claims
from bingo.extract.html.content import main_lines
from bingo.extract.html.forms import fingerprints
from bingo.extract.html.head import read_head
from bingo.extract.html.headline import find_headline
from bingo.extract.html.links import read_links
from bingo.extract.html.metadata import read_metadata
from bingo.extract.html.published import published
from bingo.extract.html.sections import sections
from bingo.extract.html.tree import build_tree
from bingo.extract.html.walker import lay_out
from bingo.extract.markup import LONGEST_TITLE, MAX_CHARACTERS
from bingo.extract.readers import Reader
from bingo.extract.readers.text import decode_text
from bingo.model.document import ParsedDocument


class HtmlReader(Reader):
    name, label = "html", "HTML"
    media_types = ("text/html", "application/xhtml+xml")
    extensions = (".html", ".htm", ".xhtml")

    def read(self, url: str, data: bytes, content_type: str | None) -> ParsedDocument:
        encoding, markup = decode_text(data, content_type or "text/html")
        return read_html(url, markup, encoding, is_xml="xhtml" in (content_type or "").lower())


def read_html(url: str, markup: str, encoding: str, is_xml: bool = False) -> ParsedDocument:
    tree = build_tree(markup, is_xml)
    head, forms = read_head(url, tree, encoding), fingerprints(tree)
    claims = Claims(tree, head.metas)
    layout = lay_out(tree.root or Element("html"))
    addresses = list(filter(None, [url, head.canonical, claims.first("og:url")]))
    headline = find_headline(layout, head.title, claims, addresses)
    kept = main_lines(layout, headline.block, claims)
    lines = [layout.lines[at].text for at in kept]
    text = "\n".join(lines)[:MAX_CHARACTERS]
    title = (headline.text or text.partition("\n")[0])[:LONGEST_TITLE]
    day = published(layout, kept, headline.block, claims, addresses)
    return ParsedDocument(
        *(url, "text/html", title, text, read_links(layout, head)),
        barrier=barrier(head.title[:LONGEST_TITLE] or title, text, "".join(layout.pieces), tree),
        markup=markup,
        forms=forms,
        search_descriptions=head.search_descriptions,
        encoding=encoding,
        directives=head.directives,
        canonical=head.canonical,
        metadata=read_metadata(claims, layout, headline.block, day),
        sections=sections(layout, kept, lines),
    )
