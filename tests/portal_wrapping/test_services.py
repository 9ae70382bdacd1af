from email import message_from_bytes

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from portal_wrapping.describing import describe
from portal_wrapping.forms import judge
from portal_wrapping.opensearch import read_description
from portal_wrapping.service import Edit, Service, ServiceError
from portal_wrapping.submission import submit, tokens
from portal_wrapping.wsdl import interface, write_wsdl
from tests.portal_wrapping.pages import CATALOGUE, PAGE, forms, service


def test_parameters_are_named_from_their_labels_and_typed():
    assert [(each.name, each.type, each.role) for each in service().parameters] == [
        ("csrf_token", "constant", "token"),
        ("db", "constant", "setting"),
        ("author", "text", "filter"),
        ("city", "text", "filter"),
        ("genre", "enumeration", "filter"),
        ("year", "range", "filter"),
        ("added_on", "date", "filter"),
        ("pages", "number", "filter"),
        ("on_the_shelf", "boolean", "setting"),
        ("sort_by", "enumeration", "sort"),
        ("hits_per_page", "enumeration", "page size"),
        ("do", "constant", "setting"),
    ]


def test_a_submission_has_the_defaults_the_largest_page_and_the_search_button():
    sent = submit(service(), (("genre", "horror"), ("year", "1985.."), ("author", "Poe & Co")))
    assert (sent.method, sent.url) == ("POST", f"{PAGE}find")
    assert sent.body == (
        b"csrf_token=t1&db=main&f1=Poe+%26+Co&f2=&g=7&year_from=1985&year_to=&added=&pp=&lend=y&o=title&h=50&do=go"
    )


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("genre", "Opera", "It offers: All genres, Horror"),
        ("year", "soon", "a number or a range"),
        ("added_on", "1.2.2020", "such as 1990-12-31"),
        ("on_the_shelf", "maybe", "true or false"),
        ("do", "keep", "fixed value"),
        ("colour", "red", "The parameters are: author, city"),
        ("author", "x" * 501, "longer than 500"),
    ],
)
def test_wrong_arguments_are_refused(name, value, message):
    with pytest.raises(ServiceError, match=message):
        submit(service(), ((name, value),))


def test_get_replaces_the_actions_query_and_uses_the_forms_charset():
    html = '<base href="/x/"><form action="s?old=1#top" accept-charset="ISO-8859-1"><input name="q">'
    sent = submit(service(html + '<input type="image" name="go" alt="Search">'), (("query", "Bär→"),))
    assert sent.url == "http://portal.test/x/s?q=B%E4r%26%238594%3B&go.x=0&go.y=0"


def test_multipart_bodies_can_be_read_back():
    html = '<form method="post" enctype="multipart/form-data"><input name="q"></form>'
    sent = submit(service(html), (("query", "owl\r\n--x"),))
    [part] = message_from_bytes(
        f"Content-Type: {sent.content_type}\r\n\r\n".encode() + sent.body
    ).get_payload()
    assert (part.get_param("name", header="content-disposition"), part.get_payload()) == ("q", "owl\r\n--x")


def test_tokens_come_from_a_fresh_copy_of_the_form():
    fresh = tokens(service(), forms(CATALOGUE.replace("t1", "t2").replace("main", "other")))
    assert submit(service()).with_tokens(fresh).body.startswith(b"csrf_token=t2&db=main&")
    assert tokens(service(), forms("<form><input name=q></form>")) is None


def test_a_form_is_the_same_on_every_page():
    box = '<form><input name="q"><input type="hidden" name="from" value="{}"></form>'
    assert service(box, "http://a.test/1").identity == service(box, "http://a.test/2").identity
    assert service(box, "http://a.test/1").identity != service(box, "http://b.test/1").identity


@pytest.mark.parametrize(
    "html",
    [
        '<form action="/s"><input name="q"><input name="x" readonly></form>',
        '<form action="/s"><input name="q"><fieldset disabled><input name="x"></fieldset></form>',
        '<form action="/s"><input name="q"><template><input name="x"></template></form>',
        '<table><tr><td><form action="/s"><input name="q"><input name="x"></td><td><input name="y"></table>',
    ],
)
def test_forms_keep_the_identities_under_which_they_were_first_stored(html):
    assert service(html).identity == "GET portal.test/s q x"


def test_a_post_names_its_origin_unless_it_leaves_https():
    assert submit(service()).headers(PAGE)["Origin"] == "http://portal.test"
    assert submit(service()).headers("https://portal.test/")["Origin"] == "null"


def test_edits_rename_and_fix():
    edited = service().edited({"f1": Edit(name="writer"), "g": Edit(fixed="Sports")})
    assert b"f1=Poe&f2=&g=8&" in submit(edited, (("writer", "Poe"),)).body
    assert "genre" not in [each.name for each in edited.inputs]


@pytest.mark.parametrize(
    ("template", "url"),
    [
        (
            "/s?q={searchTerms}&amp;p={startPage?}&amp;n={count}&amp;l=en",
            "http://portal.test/s?q=a%2Fb&n=100&l=en",
        ),
        ("/find/{searchTerms}", "http://portal.test/find/a%2Fb"),
    ],
)
def test_opensearch(template, url):
    description = f"""<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
        <Url type="application/json" template="/hints?q={{searchTerms}}"/>
        <Url type="text/html" template="{template}"/></OpenSearchDescription>"""
    assert submit(read_description(description.encode(), PAGE), (("query", "a/b"),)).url == url


_words = st.sampled_from(
    ["q", "year_min", "year_max", "max", "100", "²", "", "Größe", "1 x", "\x01", "//[", "idna"]
)
_attributes = st.dictionaries(
    st.sampled_from(["name", "value", "id", "for", "action", "checked", "selected", "accept-charset"]), _words
).map(lambda pairs: " ".join(f'{name}="{value}"' for name, value in pairs.items()))
_tags = st.sampled_from(
    ["form", "select", "option", "label", "button", "b", "/select", "input", "textarea"]
    + [f"input type={kind}" for kind in ("radio", "checkbox", "hidden", "number", "image", "date")]
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.builds("<{} {}>{}".format, _tags, _attributes, _words), max_size=12))
def test_any_form_gives_a_valid_schema_and_survives_json(parts):
    for form in forms("<form>" + "".join(parts)):
        described = describe(form)
        assert judge(form).reason
        assert Service.from_json(described.to_json()) == described
        assert len({each.name for each in described.parameters}) == len(described.parameters)
        assert submit(described).url.partition("?")[2].isascii()
        wsdl = etree.fromstring(write_wsdl(interface("portal", described), "http://localhost/"))
        etree.XMLSchema(etree.fromstring(etree.tostring(wsdl.find(".//{*}schema"))))
