from datetime import date

import pytest

from bingo.extract import UnreadableError, read
from bingo.extract.readers.accents import join_accents
from bingo.extract.readers.properties import Properties
from bingo.model.document import Metadata
from tests.bingo.extract.files import pdf

URL = "http://example.org/get"
BODY = (10, "Owls hunt at night in the old forests, and nest in hollow trees.")
PAGE = [(9, "Journal of Birds 12"), (20, "The owls of"), (20, "the marsh"), BODY, BODY]


@pytest.mark.parametrize("content_type", ["application/pdf", "text/html", None])
def test_a_notice_may_come_before_the_header(content_type):
    notice = b"<br><b>Notice</b>: Undefined index in get.php on line 3<br>\n" * 40
    assert read(URL, notice + pdf([BODY]), content_type).text == BODY[1]


def test_a_damaged_page_costs_only_itself():
    assert read(URL, pdf([(10, "Owls")], None, [(10, "Voles")])).text == "Owls\nVoles"
    with pytest.raises(UnreadableError, match="damaged"):
        read(URL, pdf(None))


def test_a_locked_file_is_named():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>"
    with pytest.raises(UnreadableError, match="locked with a password"):
        read(URL, pdf([BODY], trailer=lock))


@pytest.mark.parametrize(
    ("own", "title"),
    [
        ("(Microsoft Word - draft.doc)", "The owls of the marsh"),
        ("()", "The owls of the marsh"),
        ("<FEFF004F0077006CD83D>", "Owl"),
    ],
)
def test_titles(own, title):
    assert read(URL, pdf(PAGE, info=f"/Title{own}")).title == title


@pytest.mark.parametrize(
    "own", ["paper.dvi", "Untitled-1", "PowerPoint Presentation", r"C:\x\y", "0042", "Folie 1"]
)
def test_titles_that_say_nothing(own):
    assert Properties(own).best_title([], "\n1\nOwls\nVoles") == "Owls"


@pytest.mark.parametrize("own", ["Learning Node.js", "Document analysis", "The Book of Owls", "猫头鹰"])
def test_titles_that_say_something(own):
    assert Properties(own).best_title(["Owls"], "Owls") == own


def test_properties_and_accents():
    info = "/Author(Ada Owl, Ben Tern)/Subject(doi:10.1000/owl.7.)/Keywords(owl; vole)"
    info += "/CreationDate(D:20190504120000Z)"
    document = read(URL, pdf([(10, "Der Zaunk¨onig")], info=info))
    assert document.title == document.text == "Der Zaunkönig"
    assert document.metadata == Metadata(
        date(2019, 5, 4), ("Ada Owl", "Ben Tern"), "doi:10.1000/owl.7.", "10.1000/owl.7", ("owl", "vole")
    )


def test_placeholders_are_no_metadata_and_the_rest_is_bounded():
    empty = Properties("", ["Administrator", "user1", "Microsoft Office User"], "-", [""], "1601-01-01")
    assert empty.metadata == Metadata()
    many = ";".join(f"{n}{'x' * 150}" for n in range(1000))
    large = Properties("", ["Owl, Ada", many], many, [many], "2019-13-45").metadata
    assert large.author[0] == "Owl, Ada"
    assert len(str(large.values)) < 5000


@pytest.mark.parametrize(
    ("printed", "joined"),
    [
        ("r\xb4esum\xb4e `a tr`es", "résumé à très"),
        ("na¨\u0131ve Espa\u02dcna Dvoˇr\xb4ak", "naïve España Dvořák"),
        ("Fran\xb8cois Franc\xb8ois fa\xb8cade", "François François façade"),
    ],
)
def test_accents_join_their_letters(printed, joined):
    assert join_accents(printed) == joined


def test_quotation_marks_and_apostrophes_are_no_accents():
    text = "run `echo` or ``every'' time, it\xb4s here, we\xb4re x \u02c6 y"
    assert join_accents(text) == text
