import pytest

from portal_wrapping.forms import Purpose, judge
from tests.portal_wrapping.pages import CATALOGUE, forms, service


@pytest.mark.parametrize(
    "html",
    [
        CATALOGUE,
        '<form action="/s"><input name="q"></form>',
        '<form method="post"><input name="x"><input type="submit" value="Suchen"></form>',
        '<form action="/katalog"><b>Suchbegriff</b><input name="x"><button>Los</button></form>',
        '<form><input name="author"><input name="year_min"><input name="year_max"></form>',
        '<form><select name="trade"><option>Baker</select><button>Find</button></form>',
        '<form action="/comments/search"><input name="x"></form>',
        '<table><form action="/search"><tr><td><input name="x"></td></tr></form></table>',
        '<form method="post"><label>Cím <input name="x"></label><button>Keresés</button></form>',
        '<form><input name="q" placeholder="Mitä etsit?"><button>OK</button></form>',
        '<form method="post"><input name="x"><button>Buscar libros</button></form>',
        '<form><input name="q"><button name="a">Keresés törlése</button><button>Keresés</button></form>',
        '<form action="/save" method="post"><input name="q"><button formaction="/s">Search</button></form>',
        '<form id="f" action="/s"></form><p><input form="f" type="search" name="x">',
    ],
)
def test_search_forms(html):
    assert judge(forms(html)[0]).searchable


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ('<form action="/search"><input name="q"><input type="password" name="p"></form>', "password"),
        ('<form><input name="q"><input type="file" name="f"></form>', "uploads"),
        ('<form class="search"><input name="q"><input type="email" name="m"></form>', "e-mail"),
        ('<form><textarea name="query"></textarea><input type="submit" value="Run SQL"></form>', "runs code"),
        ('<form><input name="q"><textarea name="t"></textarea><button>OK</button></form>', "longer text"),
        ('<form><input name="q"><button name="delete">OK</button></form>', "changes"),
        ('<form><input name="sql"><button>Go</button></form>', "sql"),
        ('<form><input name="q"><input type="hidden" name="action" value="edit"></form>', "action=edit"),
        ('<form method="post" action="/x?do=delete"><input name="search"></form>', "do=delete"),
        ('<form><input type="search" name="q"><button>Save search</button></form>', "Save search"),
        ('<form><input name="search"><input name="by"><button>Search and replace</button></form>', "changes"),
        ('<form action="/search/subscribe"><input name="q"></form>', "subscribes"),
        ('<form><input name="q"><button>Eliminar búsqueda</button></form>', "changes"),
        ('<form action="/search"><input name="q"><button formaction="/delete">OK</button></form>', "changes"),
        ('<form><input name="q"><input name="action" value="edit" readonly></form>', "action=edit"),
        ('<form><input name="q"><button>In den Warenkorb</button></form>', "buys"),
        ('<form><input name="q"><button>Suchauftrag anlegen</button></form>', "changes"),
        ('<form><label>Ihre E-Mail <input name="s"></label><button>OK</button></form>', "mail"),
    ],
)
def test_write_forms_even_with_signs_of_search(html, reason):
    verdict = judge(forms(html)[0])
    assert verdict.purpose is Purpose.WRITE
    assert reason in verdict.reason


@pytest.mark.parametrize(
    "html",
    [
        '<form method="post"><input name="q"><button>OK</button></form>',
        '<form method="post">Title <input name="t"> Keywords <input name="k"><button>Submit</button></form>',
        '<form method="post"><input name="t"><button>Find address</button><button name="s">Save</button>',
        '<form><input name="t"><button name="f">Search</button><button>Delete</button></form>',
        '<form><input type="search" name="q"><button>Tallenna haku</button></form>',
        '<form action="/search"><input name="q"><button>検索を保存</button></form>',
        '<form><input name="q"><input type="image" alt="Hapus"></form>',
        '<form><input name="q"><input type="button" value="Sil"></form>',
        '<form><input name="q"><button>Search</button><button>Törlés</button></form>',
        '<form method="post"><label>Poistettava haku <input name="x"></label><button>OK</button></form>',
        '<form action="/besucher"><input name="x"></form>',
        '<form action="/research"><input name="x"></form>',
        '<form><input name="email"><button>Find my account</button></form>',
        '<form><label>Which search failed? <input name="x"></label><button>Report</button></form>',
    ],
)
def test_doubt_goes_to_review(html):
    assert judge(forms(html)[0]).purpose is Purpose.UNSURE


def test_a_button_has_its_own_target_but_the_form_keeps_its_identity():
    html = '<form action="/s"><input name="q"><button {}>Search</button></form>'
    plain, aimed = service(html.format("")), service(html.format('formaction="/x" formmethod="post"'))
    assert (aimed.method, aimed.action) == ("POST", "http://portal.test/x")
    assert aimed.identity == plain.identity == "GET portal.test/s q"


def test_a_form_that_closes_a_dialog_is_no_search():
    assert judge(forms('<form method="dialog"><input type="search" name="q">')[0]).purpose is Purpose.OTHER


def test_the_address_of_its_page_speaks_against_a_form_without_action_only_if_it_posts():
    html, page = '<form method="{}"><input type="search" name="q"></form>', "http://portal.test/comments"
    assert judge(forms(html.format("get"), page)[0]).searchable
    assert judge(forms(html.format("post"), page)[0]).purpose is Purpose.WRITE


def test_a_form_past_the_limit_is_no_search_since_a_password_might_follow():
    html = '<form action="/search">' + '<input name="q">' * 1001 + '<input type="password"></form>'
    assert judge(forms(html)[0]).reason == "it has too many fields to read"


@pytest.mark.parametrize(
    "button",
    [
        "<button><img alt=Poista></button>",
        "<button aria-label=Poista>&times;</button>",
        "<button title=Delete>&times;</button>",
        "<button>\N{WASTEBASKET}</button>",
        "<button name=action value=delete>OK</button>",
        "<button formaction=/items/7>OK</button>",
    ],
)
def test_a_button_that_may_do_anything_is_not_pressed_by_rule(button):
    [form] = forms(f"<form method=post action=/x><input name=keyword>{button}</form>")
    assert not judge(form).searchable


def test_a_button_that_keeps_the_forms_address_is_preferred():
    trash = "<button formaction=/items/7 formmethod=post><i class=icon></i></button>"
    found = service(f"<form action=/search><input name=q>{trash}<button>Go</button></form>")
    assert (found.method, found.action.endswith("/search")) == ("GET", True)
