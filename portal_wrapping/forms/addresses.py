"""Where the forms and links of a page lead."""

from urllib.parse import urldefrag, urljoin

from lxml import etree

from portal_wrapping.forms.limits import MAX_VALUE_LENGTH


def base_address(tree: etree._Element, url: str) -> str:
    base = tree.find("head/base[@href]")
    return url if base is None else address(url, base.get("href", "")[:MAX_VALUE_LENGTH])


def address(base: str, reference: str) -> str:
    """An absolute URL without its fragment; "" for a malformed one."""
    try:
        return urldefrag(urljoin(base, reference.strip())).url
    except ValueError:
        return ""
