"""The stored page shows just the text that a wrapper reads."""

import lxml.html

from bingo.web.admin.sandbox import sanitize
from portal_wrapping.wrappers.pages.page import Page


def test_only_text_structure_and_targets_are_left():
    page = """<title>Tab</title><table><tr><td colspan=2 rowspan='"x' onclick=f()>A<br>B &lt;i&gt;</table>
        <select><option>Menu</select>after <x-card><a href='/1?a=&quot;'>Owl<img src=o.png></a></x-card>
        <textarea>T</textarea><img src=x onerror=f()><noscript>Plain</noscript><svg><a>Drawn</a></svg>"""
    body = lxml.html.fromstring(sanitize(page, "/frame.css")).body
    assert [each.text.strip() for each in body.iter("data")] == ["A", "B <i>", "after", "Owl", "Plain"]
    assert all(Page(page).texts[int(each.get("value"))] == each.text for each in body.iter("data"))
    assert [dict(each.attrib) for each in body.iter() if each.attrib and each.tag != "data"] == [
        {"colspan": "2"},
        {"data-href": '/1?a="'},
        {"data-src": "o.png"},
        {"data-src": "x"},
    ]
