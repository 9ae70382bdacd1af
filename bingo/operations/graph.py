"""The link graph as GraphML. It is streamed, so its size does not matter."""

import re
from typing import BinaryIO

from lxml import etree

from bingo.store import Db
from bingo.store.content import directory
from bingo.store.crawl import links

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_KEYS = {"url": "string", "title": "string", "topic": "string", "confidence": "double", "authority": "double"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_graph(db: Db, output: BinaryIO, *, filed_only: bool) -> None:
    pages = set()
    with etree.xmlfile(output, encoding="utf-8") as xml:
        xml.write_declaration()
        with xml.element("graphml", xmlns=_NAMESPACE):
            for name, kind in [*_KEYS.items(), ("anchor", "string")]:
                owner = "node" if name in _KEYS else "edge"
                attributes = {"id": name, "for": owner, "attr.name": name, "attr.type": kind}
                xml.write(etree.Element("key", attributes), "\n")
            with xml.element("graph", edgedefault="directed"):
                for page in directory.all_pages(db, filed_only=filed_only):
                    pages.add(page.id)
                    data = {name: getattr(page, name) for name in _KEYS}
                    xml.write(_element("node", data, id=page.id), "\n")
                for source, target, anchor in links.edges(db, pages):
                    if target in pages:
                        xml.write(_element("edge", {"anchor": anchor}, source=source, target=target), "\n")


def _element(tag: str, data: dict[str, object], **ends: int) -> etree._Element:
    element = etree.Element(tag, {name: f"n{id_}" for name, id_ in ends.items()})
    for name, value in data.items():
        if value is not None:
            etree.SubElement(element, "data", key=name).text = _NOT_XML.sub("", str(value))
    return element
