import json

import pytest

from portal_wrapping.details import induce_details, load_details, read_details

AROUND = "<nav><b>Menu:</b> {n}</nav><h1>Record {n}: a title</h1>{}<p>Note: all our prices include tax</p>"


def page(layout, number):
    return AROUND.format(layout.replace("#", str(number)), n=number)


def read(layout, other=None):
    wrapper = load_details(induce_details([page(layout, number) for number in range(3)]).to_json())
    return read_details(wrapper, page(other or layout, 7))


@pytest.mark.parametrize(
    "layout",
    [
        "<table><tr><th>Page count</th><td>#0</td></tr><tr><th>By<td><a>A#</a>, <a>Bo</a></table>",
        "<table><tr><td>Page count:</td><td>#0</td><td>By:</td><td><ul><li>A#<li>Bo</ul></td></tr></table>",
        "<table><tr><td>Page count<td>#0<tr><td>By<td><a>A#</a> and <a>Bo</a></table>",
        "<table><tr><th>Page count<th>By<tr><td>#0<td><a>A#</a> <a>Bo</a></table>",
        "<table><tr><th>Page count<td>#0<tr><th>By<td>A#<tr><th>By<td>Bo</table>",
        "<dl><dt>Page count<dd>#0<dt>By<dd>A#</dd><dd>Bo</dd></dl>",
        "<p><b>Page count:</b> #0 <b>By</b>: <a>A#</a> &amp; <a>Bo</a></p>",
        "<p>Page count: #0<br>By: <a>A#</a>; <a>Bo</a></p>",
        "<h3>Page count:</h3><p>#0</p><h3>By:</h3><ul><li>A#<li>Bo</ul>",
        "<div><span>Page count</span><i>#0</i></div><div><span>By</span><p><a>A#</a><a>Bo</a></p></div>",
        "<meta name=citation_page_count content=#0><meta name=dc.by content=A#><meta name=dc.by content=Bo>",
    ],
)
def test_layouts_of_keys_and_values(layout):
    assert read(layout) == {"page_count": "70", "by": ["A7", "Bo"]}


def test_the_sites_name_and_counters_are_no_fields():
    layout = "<div><p><a href=/>Map Room</a></p><p><b>Pages:</b> #</p></div><p>Visitors: {}</p>"
    pages = [page(layout.format(100 + number), number) for number in range(3)]
    assert induce_details(pages, "<p>Nothing found</p><p>Visitors: 99</p>").apply(pages[2]) == [
        {"pages": "2"}
    ]


def test_a_row_that_the_samples_lacked_is_read():
    rows = "<table><tr><th>Pages<td>#<tr><th>Binding<td>Cloth"
    assert read(f"{rows}</table>", f"{rows}<tr><th>Illustrator<td>Bo</table>") == {
        "pages": "7",
        "binding": "Cloth",
        "illustrator": "Bo",
    }


def test_classes_and_json_ld_give_what_differs_from_page_to_page():
    item = {
        "@type": "Book",
        "name": "B#",
        "datePublished": "200#",
        "offers": {"price": "#.5"},
        "publisher": "Us",
    }
    script = (
        f"<script type=application/ld+json>{json.dumps([{'@type': 'WebSite', 'about': '#'}, item])}</script>"
    )
    found = read(
        f'{script}<p class="book-author">A#</p><p class=col>#</p><i class=tag>T#</i><i class=tag>U</i>'
    )
    assert found == {"author": "A7", "tag": ["T7", "U"], "price": "7.5", "published": "2007"}
