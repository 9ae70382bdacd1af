"""Forms and services from a few lines of HTML."""

from lxml import etree

from portal_wrapping.describing import describe
from portal_wrapping.forms import read_forms

PAGE = "http://portal.test/books/"

CATALOGUE = """
<form action="find" method="post">
  <input type="hidden" name="csrf_token" value="t1"><input type="hidden" name="db" value="main">
  <table>
    <tr><th>Author:</th><td><i>(last name)</i> <input name="f1"></td></tr>
    <tr><td><label for="c">City</label></td><td><input id="c" name="f2" value="e.g. Paris"></td></tr>
    <tr><td><b>Genre</b></td><td><select name="g"><option value="0">All genres<option value="7">Horror
      <option value="8">Sports<option value="9">Science Fiction</select></td></tr>
    <tr><td>Year <input name="year_from"> to <input name="year_to"></td></tr>
    <tr><td>Added on <input type="date" name="added"> Pages <input type="number" name="pp"></td></tr>
    <tr><td><input type="checkbox" name="lend" value="y" checked> On the shelf</td></tr>
    <tr><td>Sort by <select name="o"><option>title<option>year</select>
      Hits per page <select name="h"><option>10<option>50<option>20</select></td></tr>
  </table>
  <button name="do" value="keep">Save this search</button><button name="do" value="go">Search</button>
</form>"""


def tree(html):
    return etree.fromstring(f"<html>{html}".encode(), etree.HTMLParser(encoding="utf-8"))


def forms(html, url=PAGE, encoding="utf-8"):
    return read_forms(html, url, encoding)


def service(html=CATALOGUE, url=PAGE, encoding="utf-8"):
    return describe(forms(html, url, encoding)[0])
