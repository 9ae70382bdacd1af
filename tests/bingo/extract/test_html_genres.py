"""Pages whose content looks like the boilerplate of an article."""

import pytest

from bingo.extract import read

PROSE = (
    "The barn owl hunts voles over rough grass at dusk, and hears them under the snow in the coldest winters."
)
PARAGRAPH = f"<p>{PROSE}</p>"
INTRO = f"<h1>Owls</h1>{PARAGRAPH * 8}"
ARTICLE = "<meta property=og:type content=article>"


def text(markup):
    return read("http://example.org/owl", markup.encode(), "text/html").text


def row(template, count=6):
    return "".join(template.format(n=n) for n in range(count))


@pytest.mark.parametrize(("detail", "count"), [("$19", 4), ("19,90 €", 4), ("In stock", 12)])
def test_a_shop_keeps_its_items(detail, count):
    card = f"<div><h3><a href=/{{n}}>Nest box, the deluxe model</a></h3><p>Oak</p><span>{detail}</span></div>"
    assert text(f"{INTRO}<div>{row(card, count)}</div>").count(f"deluxe model\nOak\n{detail}") == count


def test_a_list_article_keeps_its_items():
    item = f"<div><h2><a href=/{{n}}>The best nest box of all in the size {{n}}</a></h2>{PARAGRAPH * 2}</div>"
    found = text(f"{ARTICLE}<article>{INTRO}{row(item)}</article>")
    assert (found.count("The best nest box"), found.count(PROSE)) == (6, 20)


@pytest.mark.parametrize("claim", ["", ARTICLE])
def test_an_id_that_repeats_a_heading_names_a_subject(claim):
    names = ["users", "comments", "login", "pagination", "cookies"]
    parts = (f"<section id={n}><h2>{n.title()}</h2>{PARAGRAPH}<pre>GET /{n}</pre></section>" for n in names)
    found = text(f"{claim}<main>{INTRO}{''.join(parts)}</main>")
    assert all(f"{name.title()}\n{PROSE}\nGET /{name}" in found for name in names)


def test_the_comments_below_an_article_are_no_chapter():
    assert "Hoot" not in text(f"{ARTICLE}{INTRO}<section id=comments><h2>Comments</h2><p>Hoot.</section>")


@pytest.mark.parametrize(
    "pair",
    [
        "<h3><button>Question {n}</button></h3><div role=region hidden><p>Answer {n}.</p></div>",
        "<button class=accordion>Question {n}</button><div style='display:none'><p>Answer {n}.</p></div>",
    ],
)
@pytest.mark.parametrize("intro", ["", INTRO])
def test_an_accordion_keeps_its_questions_and_answers(pair, intro):
    assert row("Question {n}\nAnswer {n}.\n").strip() in text(f"<main>{intro}{row(pair)}</main>")


def test_one_button_that_is_repeated_is_no_accordion():
    assert "Thanks" not in text(INTRO + row(f"{PARAGRAPH}<button>Vote</button><div hidden>Thanks</div>"))


def test_a_forum_keeps_the_replies_to_a_long_post():
    replies = row(f"<div class=comment><a href=/u>Ada</a>{PARAGRAPH * 2}</div>")
    assert text(f"<h1>Owls</h1><div class=post>{PARAGRAPH * 3}</div>{replies}").count(PROSE) == 15


def test_a_thread_that_claims_to_be_an_article_keeps_its_last_posts():
    posts = [PROSE * 6, PROSE, PROSE, "thanks, that worked", "me too"]
    markup = "".join(
        f"<div class=post><a href=/u>Ada</a><div class=content>{one}</div></div>" for one in posts
    )
    assert text(f"{ARTICLE}<h2>Owls</h2>{markup}").endswith("thanks, that worked\nme too")
