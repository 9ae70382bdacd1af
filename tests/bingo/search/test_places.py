"""The section that a hit links to, and the title that it has."""

import pytest

from bingo.extract import read
from bingo.ingest.incoming import as_stored
from bingo.search import Query, search
from bingo.tuning.titles import correct_title
from tests.bingo.search.directories import page

FILLER = f"<p>{'Some words that stand for a long paragraph. ' * 60}</p>"


def manual(middle, filler=FILLER):
    markup = f"<title>Manual</title><h1 id=top>Manual</h1>{filler}{middle}{filler}<h2 id=end>End</h2>{filler}"
    return as_stored(read("http://example.org/manual", markup.encode(), "text/html; charset=utf-8"))


@pytest.mark.parametrize(
    "markup",
    [
        "<h2 id=owls>Owls</h2>",
        "<h2><span id=owls>Owls</span></h2>",
        "<h3><a name=owls></a>Owls</h3>",
        "<a name=owls></a>\n<h2>Owls</h2>",
        "<section id=owls>\n<span id=old></span><div><h2>Owls</h2></div></section>",
        "<dl><dt id=owls>Owls</dt><dd>Birds of the night.</dd></dl>",
    ],
)
def test_a_section_has_the_anchor_that_leads_to_its_heading(markup):
    stored = manual(f"{markup}{FILLER}<div id=other><p>Text.</p><h2>No anchor</h2></div>")
    found = [(stored.text[start:].partition("\n")[0], anchor) for start, anchor in stored.sections]
    assert found == [("Owls", "owls"), ("End", "end")]
    assert manual(markup, "<p>Short.</p>").sections == ()


def test_a_hit_links_to_the_section_of_its_snippet(sample):
    sample.put(manual('<h2 id="é 1">Nesting of bird_cam</h2><p>Owls lay eggs in barns.</p>'))
    sample.put(page("Mention", "bird_cam and bird_cam"))
    for words in ("where do owls lay eggs", "bird_cam"):
        hit = search(sample.project, Query(words, match="best")).hits[0]
        assert (hit.section, hit.section_url) == ("Nesting of bird_cam", f"{hit.document.url}#%C3%A9%201")
        assert "Owls lay eggs" in hit.snippet
    assert search(sample.project, Query("manual")).hits[0].section_url is None
    sample.put(page("The bird_cam module", "How to set up bird_cam."))
    assert sample.ranked("bird_cam") == ["The bird_cam module", "Manual", "Mention"]


def test_a_corrected_title_is_shown_and_searched_until_it_is_taken_back(sample):
    stored = sample.put(page("Untitled", "Birds"))
    correct_title(sample.project, stored.id, " Barn\nowls ")
    sample.put(page("Untitled", "Birds of the night"))
    assert (sample.found("barn night"), sample.found("untitled")) == (["Barn owls"], [])
    correct_title(sample.project, stored.id, "")
    assert (sample.found("barn"), sample.found("untitled")) == ([], ["Untitled"])
