"""Small office files and PDFs, written by hand."""

import io
import zipfile

DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
OOXML = "http://schemas.openxmlformats.org"
RELATION = f"{OOXML}/officeDocument/2006/relationships"
ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{full}:1.0"'
    for name, full in [(name, name) for name in ("office", "text", "table", "meta", "manifest")]
    + [("draw", "drawing")]
)


def archive(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return data.getvalue()


def relations(kind, target, mode="Internal"):
    return (
        f'<Relationships xmlns="{OOXML}/package/2006/relationships">'
        f'<Relationship Id="r1" Type="{RELATION}/{kind}" Target="{target}" TargetMode="{mode}"/>'
        "</Relationships>"
    )


def paragraph(text, style=""):
    return f"<w:p><w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r></w:p>"


def docx(body, properties="", link="https://example.org/voles"):
    names = f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:r="{RELATION}"'
    return archive(
        {
            "[Content_Types].xml": f'<Types xmlns="{OOXML}/package/2006/content-types"/>',
            "_rels/.rels": relations("officeDocument", "word/document.xml"),
            "word/document.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": relations("hyperlink", link, "External"),
            "docProps/core.xml": f"<coreProperties {DC}>{properties}</coreProperties>",
        }
    )


def open_document(kind, body, properties="", **parts):
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return archive(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {ODF}>{content}</office:document-content>",
            "meta.xml": f"<office:document-meta {ODF} {DC}>{properties}</office:document-meta>",
            **parts,
        }
    )


def epub(body, properties=""):
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
            '<rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
            "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf">'
            f"<metadata {DC}>{properties}</metadata>"
            '<manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="a"/></spine></package>',
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )


def pdf(*pages, info="", trailer=""):
    """A page is a list of lines, each a size and a text. None stands for a page that is missing."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    kids = " ".join(f"{10 + 2 * number} 0 R" for number in range(len(pages)))
    objects = {
        1: "<</Type/Catalog/Pages 2 0 R>>",
        2: f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        3: f"<<{info}>>",
    }
    for number, lines in enumerate(pages):
        if lines is not None:
            shown = (
                f"BT/F {size} Tf 50 {800 - 40 * n} Td({text})Tj ET" for n, (size, text) in enumerate(lines)
            )
            stream, own = " ".join(shown), 10 + 2 * number
            objects[own] = f"<</Type/Page/Parent 2 0 R/Resources{font}/Contents {own + 1} 0 R>>"
            objects[own + 1] = f"<</Length {len(stream)}>>stream\n{stream}\nendstream"
    body = "".join(f"{number} 0 obj{content}\nendobj\n" for number, content in objects.items())
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R{trailer}>>\n%%EOF\n".encode("cp1252")
