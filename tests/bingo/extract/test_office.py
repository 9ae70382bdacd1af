import json
import lzma
import os
import struct
from datetime import date
from pathlib import Path
from uuid import UUID

import pytest

from bingo.errors import InputError
from bingo.extract import READERS, UnreadableError, may_be_readable, read
from bingo.extract.readers.office_properties import COMPOUND, properties_of
from bingo.model.document import Metadata
from bingo.tuning.uploads import Upload, readable_entry
from tests.bingo.extract.files import ODF, archive, docx, epub, open_document, paragraph

URL = "http://example.org/get"
TEXT = "Owls *hunt* | at_night"
OPEN_TEXT = f"<text:p>{TEXT}</text:p>"
CELL = f'<table:table-cell office:value-type="string">{OPEN_TEXT}</table:table-cell>'
FILES = {
    "docx": docx(paragraph(TEXT, "<w:b/>")),
    "odt": open_document("text", OPEN_TEXT),
    "ods": open_document(
        "spreadsheet",
        f'<table:table table:name="Sheet1"><table:table-row>{CELL}</table:table-row></table:table>',
    ),
    "odp": open_document(
        "presentation",
        f"<draw:page><draw:frame><draw:text-box>{OPEN_TEXT}</draw:text-box></draw:frame></draw:page>",
    ),
    "epub": epub(f"<ul><li><b>{TEXT}</b></li></ul>"),
    "rtf": rf"{{\rtf1\ansi\b {TEXT}\par}}".encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_the_bytes_decide_the_format_and_the_text_is_plain(name):
    document = read(f"{URL}.xls", b"\n" + FILES[name], "text/html")
    assert document.media_type == READERS[name].media_types[0]
    assert document.title == document.text.splitlines()[-1] == TEXT


def test_files_written_by_office_programs():
    if not (folder := os.environ.get("BINGO_TEST_DATA")):
        pytest.skip("BINGO_TEST_DATA is not set")
    with lzma.open(Path(folder, "office-files.jsonl.xz"), "rt", encoding="utf-8") as lines:
        files = list(map(json.loads, lines))
    documents = [read(URL, file["bytes"].encode("latin-1"), "application/octet-stream") for file in files]
    assert all(f["passage"] in " ".join(d.text.split()) for f, d in zip(files, documents, strict=True))
    assert {"application/msword", "application/vnd.ms-excel"} <= {one.media_type for one in documents}


def test_links_to_every_format_are_followed_and_its_media_type_fits_the_store():
    for reader in READERS.values():
        assert all(may_be_readable(URL + extension) for extension in reader.extensions)
        assert len(reader.media_types[0]) <= 100


def test_a_table_has_a_line_for_each_row_and_links_keep_their_anchors():
    link = '<w:p><w:hyperlink r:id="r1"><w:r><w:t>on voles</w:t></w:r></w:hyperlink></w:p>'
    rows = [(paragraph("Owl"), link), (paragraph("Tern"), paragraph("fish"))]
    table = "".join(f"<w:tr><w:tc>{bird}</w:tc><w:tc>{food}</w:tc></w:tr>" for bird, food in rows)
    document = read(URL, docx(f"<w:tbl>{table}</w:tbl>", link="../voles"))
    assert document.text == "Owl on voles\nTern fish"
    assert [link[:2] for link in document.links] == [("http://example.org/voles", "on voles")]


@pytest.mark.parametrize(("own", "title"), [("Night birds", "Night birds"), ("Untitled document", "Owls")])
def test_a_title_that_says_nothing_gives_way_to_the_first_heading(own, title):
    assert read(URL, epub("<p>Draft of May</p><h1>Owls</h1>", f"<dc:title>{own}</dc:title>")).title == title


@pytest.mark.parametrize(
    "data",
    [
        docx(
            paragraph("Owls"),
            "<dc:creator>Ada Müller</dc:creator><dc:description>On owls</dc:description>"
            "<keywords>owl; vole</keywords><created>2019-05-04T09:00:00Z</created>",
        ),
        open_document(
            "text",
            OPEN_TEXT,
            "<dc:creator>Editor</dc:creator><meta:initial-creator>Ada Müller</meta:initial-creator>"
            "<dc:subject>On owls</dc:subject>"
            "<meta:keyword>owl</meta:keyword><meta:keyword>vole</meta:keyword>"
            "<dc:date>2021-01-01</dc:date><meta:creation-date>2019-05-04T09:00:00</meta:creation-date>",
        ),
        epub(
            "<p>Owls</p>",
            "<dc:creator>Ada Müller</dc:creator><dc:description>On owls</dc:description>"
            "<dc:subject>owl</dc:subject><dc:subject>vole</dc:subject><dc:date>2019-05-04</dc:date>",
        ),
        rb"{\rtf1\ansi\ansicpg1252{\info{\author Ada M\'fcller}{\subject On \u111?wls}{\keywords owl, vole}"
        rb"{\creatim\yr2019\mo5\dy4\hr9}}Owls\par}",
    ],
    ids=["docx", "odt", "epub", "rtf"],
)
def test_properties(data):
    expected = Metadata(date(2019, 5, 4), ("Ada Müller",), "On owls", None, ("owl", "vole"))
    assert read(URL, data).metadata == expected


def test_the_summary_of_a_compound_file_is_read_in_its_code_page_unless_it_is_cut_off():
    values = struct.pack("<II", 2, 1251) + struct.pack("<II", 30, 5) + "Совы\0".encode("cp1251")
    section = struct.pack("<6I", 0, 2, 1, 24, 2, 32) + values
    summary = UUID("f29f85e0-4ff9-1068-ab91-08002b27b3d9").bytes_le + struct.pack("<I", 48) + section
    data = COMPOUND + bytes(28) + summary
    assert properties_of(data).title == "Совы"
    assert properties_of(data[:-12]).title == ""


def locked():
    lock = "<manifest:encryption-data/>"
    entry = f'<manifest:file-entry manifest:full-path="content.xml">{lock}</manifest:file-entry>'
    parts = {"META-INF/manifest.xml": f"<manifest:manifest {ODF}>{entry}</manifest:manifest>"}
    return open_document("text", "", **parts, **{"content.xml": b"\x93\x01"})


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (locked, "locked with a password"),
        (lambda: FILES["docx"][:300], "damaged"),
        (lambda: archive({"notes.txt": "Owls"}), "of another format"),
        (lambda: docx(" " * 2**28), "archive bomb"),
    ],
    ids=["locked", "torn", "archive", "bomb"],
)
def test_a_file_that_cannot_be_read_gets_a_reason(make, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(URL, make(), "application/octet-stream")


def test_uploads():
    assert readable_entry(Upload("owls.docx", FILES["docx"])).endswith("/owls.docx")
    with pytest.raises(InputError, match=r"owls\.odt is an office file .* locked"):
        readable_entry(Upload("owls.odt", locked()))
