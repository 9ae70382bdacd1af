"""Finds the request for the next page of results."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from lxml import etree

from portal_wrapping.describing import button_values, default_values
from portal_wrapping.forms import Control, Form, Purpose, judge, words
from portal_wrapping.forms.addresses import address, base_address
from portal_wrapping.forms.form import BOXES, BUTTONS
from portal_wrapping.forms.labels import shorten
from portal_wrapping.forms.purpose import writes
from portal_wrapping.forms.words import spaced
from portal_wrapping.submission import Submission

_MAX_LINKS = 5000
_MAX_PAGING_BUTTONS = 10
_ARROWS = frozenset(">\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}→▶►⟩")
_DOUBLE_ARROWS = frozenset({"»", ">>", "⇒"})  # "next" on some sites, "last" on others
_PAGING_FIELD = re.compile(
    r"(?:\w+ )?(?:p|pg|page|paged|seite|start|offset|from|skip|first|next|cursor|after|pos|position)(?: \w+)?"
)
_TOKEN = re.compile(r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Pager:
    """A link or button that might lead to the next page."""

    submission: Submission
    moves: frozenset[str]  # the parameters that it changes. Two lists on one page differ in them.


@dataclass(frozen=True, slots=True)
class _Candidate:
    submission: Submission
    text: str
    hints: str
    is_aside: bool = False


def pagers(
    tree: etree._Element,
    url: str,
    forms: Callable[[], list[Form]],
    asked: Submission,
    typed: str,
    number: int,
) -> list[Pager]:
    """What may lead on from page `number`, the response to `asked` at `url`: the likeliest first.

    `typed` is the query's search text, or "". A link only counts if it continues the same search: a query
    for "next" finds records with that title, and their links may lead to forms that write.
    """
    found = list(_links(tree, url, asked, typed, number))
    if _may_have_button(tree, number):  # reading the forms parses the page again
        found += _buttons(forms(), asked, number)
    found.sort(key=lambda each: (each.is_aside, _rank(each.text, each.hints, number) or 0))
    distinct: dict[frozenset[str], Pager] = {}
    for each in found:
        if moves := _moves(each.submission, url, asked):  # what adds nothing to the request is no position
            distinct.setdefault(moves, Pager(each.submission, moves))
    return list(distinct.values())


def relies_on_session(following: Submission, first: Submission) -> bool:
    """Whether a link to a later page names no query, so that the portal must remember the last one."""
    link = urlsplit(following.url)
    if following.fields is not None or (first.method == "GET" and not first.fields):
        return False
    typed = {value.casefold() for _, value in first.fields or () if value}
    pairs = parse_qsl(link.query, encoding=first.encoding)
    carried = {value for _, value in pairs} | {unquote_plus(step) for step in link.path.split("/")}
    names_it = any(
        text == value.casefold() or text in value.casefold().split(":") for text in typed for value in carried
    )
    return bool(typed) and not (names_it or _TOKEN.search(link.path + link.query))


def _moves(submission: Submission, url: str, asked: Submission) -> frozenset[str]:
    """With "/" for the path."""
    target, here = urlsplit(submission.url), urlsplit(url)
    sent = {*parse_qsl(here.query, encoding=asked.encoding), *(asked.fields or ())}
    pairs = {*parse_qsl(target.query, encoding=asked.encoding), *(submission.fields or ())}
    return frozenset({name for name, _ in pairs - sent} | ({"/"} if target.path != here.path else set()))


def _rank(text: str, hints: str, number: int) -> int | None:
    """How sure it is that this leads to the next page: 1 is surest, and None means no sign of it."""
    signs = (
        words.NEXT.fullmatch(spaced(text)),
        spaced(text).removeprefix("page ").removeprefix("seite ") == str(number + 1),
        re.search(r"\b(?:next|nächste|weiter)\b", hints) and not re.search(r"\b(?:last|letzte)\b", hints),
        text in _ARROWS,
        text in _DOUBLE_ARROWS,
    )
    return next((rank for rank, sign in enumerate(signs, 1) if sign), None)


def _links(
    tree: etree._Element, url: str, asked: Submission, typed: str, number: int
) -> Iterator[_Candidate]:
    base = base_address(tree, url)
    for link in islice(tree.iterfind(".//*[@href]"), _MAX_LINKS):
        parts = [link, *islice(link.iterchildren("img", "i", "span"), 2), *islice(link.iterancestors(), 1)]
        names = ("rel", "class", "title", "aria-label", "alt")
        text = shorten(" ".join(str(piece) for piece in islice(link.itertext(), 40)))
        hints = spaced(*(part.get(name, "") for part in parts for name in names))
        if _rank(text, hints, number):
            target = address(base, link.get("href", ""))
            if target != url and _continues(target, url, asked, typed):
                yield _Candidate(Submission("GET", target), text, hints, _is_aside(link))


def _is_aside(link: etree._Element) -> bool:
    return any(each.tag == "aside" or each.get("role") == "complementary" for each in link.iterancestors())


def _continues(target: str, url: str, asked: Submission, typed: str) -> bool:
    """Whether a link goes on with the same search: it carries the query, or only adds a position."""
    link, here = urlsplit(target), urlsplit(url)
    if (link.scheme, link.netloc) != (here.scheme, here.netloc):
        return False
    pairs = parse_qsl(link.query, encoding=asked.encoding)
    sent = {*parse_qsl(here.query, encoding=asked.encoding), *(asked.fields or ())}
    added = [(name, value) for name, value in pairs if (name, value) not in sent]
    if any(words.commands_writing(name, value) for name, value in added):
        return False
    stays = _stem(link.path) in (_stem(here.path), _stem(urlsplit(asked.action).path))
    positioned = link.path != here.path or any(_PAGING_FIELD.fullmatch(spaced(name)) for name, _ in added)
    carried = [value for _, value in pairs] + [unquote_plus(step) for step in link.path.split("/")]
    carries = not typed or any(typed.casefold() in value.casefold() for value in carried)
    if stays:
        return carries or positioned
    # Some sites page at another path. The link must then send the search text under the same name.
    return bool(typed) and any(value == typed and (name, value) in sent for name, value in pairs)


def _stem(path: str) -> str:
    """A path without the position at its end, as in "/search/page/2/" or "/search/1/2"."""
    return re.sub(r"(?:/(?:(?:page|seite|p)[/-]?)?[0-9]+){1,3}/?$", "", path.partition(";")[0]).rstrip("/")


def _may_have_button(tree: etree._Element, number: int) -> bool:
    for button in tree.iter("button", "input"):
        if button.tag == "button" or button.get("type", "").lower() in BUTTONS:
            attributes = [str(value) for part in islice(button.iter(), 20) for value in part.attrib.values()]
            texts = [shorten(" ".join(map(str, islice(button.itertext(), 40)))), *map(shorten, attributes)]
            if any(_rank(text, spaced(text), number) for text in texts):
                return True
    return False


def _buttons(forms: list[Form], asked: Submission, number: int) -> Iterator[_Candidate]:
    for form in forms:
        buttons = form.of_kind(BUTTONS - {"button"})
        paging = [b for b in buttons if _rank(b.label, spaced(b.hints), number) and not writes(b)]
        for button in paging[:_MAX_PAGING_BUTTONS]:
            aimed = replace(form, target=form.target_of(button))
            # A disabled button has lost its name.
            if (button.name or len(buttons) == 1) and _is_pager(aimed, asked):
                yield _Candidate(_press(aimed, button, asked), button.label, spaced(button.hints))


def _is_pager(form: Form, asked: Submission) -> bool:
    """Whether it is the search form again, or has only hidden fields. A GET search never pages by POST."""
    same_place = urlsplit(form.action)[:3] == urlsplit(asked.action)[:3]
    purpose = judge(form).purpose
    own_fields = {box.name for box in form.of_kind(BOXES)} <= dict(asked.fields or ()).keys()
    harmless = purpose is Purpose.SEARCH or (purpose is not Purpose.WRITE and own_fields)
    return same_place and harmless and form.method in ("GET", asked.method)


def _press(form: Form, button: Control, asked: Submission) -> Submission:
    """Submit with `button`. Visible fields keep the query's values, as some pages show the form empty."""
    before: dict[str, list[tuple[str, str]]] = {}
    for pair in asked.fields or ():
        before.setdefault(pair[0], []).append(pair)
    fields: list[tuple[str, str]] = []
    for control in form.controls:
        if control is button:
            fields += button_values(button)
        elif control.name and control.kind not in BUTTONS:
            kept = before.get(control.name) if not control.is_fixed else None
            fields += kept or default_values(control)
    to = form.target
    return Submission(to.method, to.action, tuple(fields), form.encoding, to.multipart, to.plain_text)
