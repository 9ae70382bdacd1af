import pytest

from bingo.extract import reader_for

UNKNOWN = "application/octet-stream"


@pytest.mark.parametrize(
    ("data", "content_type", "name"),
    [
        (b"\n <!doctype html><p>Owls", UNKNOWN, "html"),
        (b"<?xml version='1.0'?><html xmlns='urn:x'>", "application/x-download", "html"),
        (b"\xef\xbb\xbf\n<?xml version='1.0'?><book>", UNKNOWN, "xml"),
        ("<?xml version='1.0'?><book>".encode("utf-16"), None, "xml"),
        (b"<?xml version='1.0'?><!-- <html> --><urlset>", "text/html", "xml"),
        (b"<rdf:RDF>", "text/plain", "xml"),
        (b"<!doctype html><feedback-box>", "text/html", "html"),
        (b"<p>Owls", "text/plain", "text"),
        (b"Owls", None, "text"),
        (b"<html><table>", "application/vnd.ms-excel", "html"),
        (b"<p>It begins with %PDF-1.4 and ends with %%EOF</p>", "text/html", "html"),
        (b"\x01\x02", "application/msword", "doc"),
        (b"<?xml version='1.0'?><svg>", "image/svg+xml", None),
        (b"\x01\x02", UNKNOWN, None),
    ],
)
def test_the_reader_for_a_reply(data, content_type, name):
    assert getattr(reader_for("http://example.org/get", data, content_type), "name", None) == name
