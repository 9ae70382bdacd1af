from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bingo import settings
from bingo.errors import InputError
from bingo.tuning.bookmarks import bookmarks
from bingo.tuning.imports import MAX_EXAMPLES, read_topics
from tests.commands import bingo
from tests.projects import configure

OWL, GULL, RYE = "https://example.org/owl?a=1&b=2", "https://example.org/gull", "https://example.org/rye"
TOPICS = {"Natur/Vögel": [OWL, GULL], "Brot": [RYE]}
CSV = f"topic,url\nNatur/Vögel,{OWL}\nNatur/Vögel,{GULL}\nBrot,{RYE}\n"
BOOKMARKS = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE><H1>Bookmarks</H1>
<DL><p>
  <DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Barre personnelle</H3>
  <DL><p>
    <DT><H3>Natur</H3><DD>A description
    <DL><p>
      <DT><H3>Empty</H3><DL><p></DL><p>
      <DT><H3>V&ouml;gel</H3>
      <DL><p>
        <DT><A HREF="{escape(OWL)}" ICON="data:image/png;base64,AAAA">Owl</A>
        <HR><DT><A HREF="{GULL}#top">Gull</A>
        <DT><A HREF="javascript:void(0)">Script</A><DT><A HREF="place:sort=8">Recent</A>
      </DL><p>
    </DL><p>
    <DT><A HREF="https://example.org/loose">In no folder</A>
  </DL><p>
  <DT><H3>Other Bookmarks</H3>
  <DL><p><DT><H3>Brot</H3><DL><p><DT><A HREF="{RYE}">Rye</A><DT><A HREF="{RYE}">Twice</A></DL><p></DL><p>
</DL>"""


def read(folder, content, under=""):
    (folder / "list").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_topics(folder / "list", under).topics


@pytest.mark.parametrize(
    "saved",
    [
        CSV,
        CSV.removeprefix("topic,url\n"),
        CSV.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CSV.replace(",", "\t").encode("utf-16"),
        CSV.replace(",", " , ").replace("Natur/", "Natur / ").encode("utf-8-sig"),
        "sep=,\nMy list,\n\n" + CSV.replace("\n", ",,\n,,,\n"),
        f'Nr;URL;Notiz;Thema\n1;{OWL};"gut; lang";Natur/Vögel\n2;{GULL};;Natur/Vögel\n3;{RYE};neu;Brot',
        f"{OWL},Natur/Vögel\n{GULL},Natur/Vögel\n{RYE},Brot",
        BOOKMARKS,
        BOOKMARKS.replace("Brot", "\N{LEFT-TO-RIGHT MARK}Brot"),
        BOOKMARKS.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_a_list_as_it_is_really_saved_gives_the_same_topics(tmp_path, saved):
    assert read(tmp_path, saved) == TOPICS


def test_bookmarks_in_no_folder_need_a_topic_to_go_under(tmp_path):
    read(tmp_path, BOOKMARKS)
    assert "1 in no folder were left out" in read_topics(tmp_path / "list").remarks[0]
    assert read(tmp_path, BOOKMARKS, under="All")["All"] == ["https://example.org/loose"]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (f"{CSV}Brot,www.example.org/spelt", 'line 5: "www.example.org/spelt" is not a URL'),
        (f"Brot,example.org/spelt\nBrot,{RYE}", 'line 1: "example.org/spelt" is not a URL'),
        (f"{CSV},{RYE}2", "line 5: https://example.org/rye2 has no topic"),
        (f"Brot,Roggen,{RYE}", "unclear which column has the topic"),
        (RYE, "no row with a topic and a URL"),
        (b"PK\x03\x04\0\0", "Save a spreadsheet as CSV"),
        ("<p>A page", "holds no example"),
        pytest.param(f"Brot,{RYE}\n" * (MAX_EXAMPLES + 1), "more than the limit", id="too long"),
    ],
)
def test_an_unclear_list_gets_a_message_with_the_cause(tmp_path, saved, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, saved)


def test_a_tree_of_folders_is_imported_without_clutter_and_only_once(tmp_path):
    for name in (
        "Birds/Owls/a.txt",
        "Birds/b.html",
        "Birds/b_files/c.html",
        "Birds/.DS_Store",
        "Birds/Thumbs.db",
    ):
        (tmp_path / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "notes" / name).write_text("owl")
    configure(tmp_path, [], {})
    for _ in range(2):
        bingo(tmp_path / "notes", "topic", "import", ".", "--project", "..")
    examples = {topic.path: topic.examples for topic in settings.load(tmp_path).topic}
    assert examples == {"Birds/Owls": ["notes/Birds/Owls/a.txt"], "Birds": ["notes/Birds/b.html"]}


NAMES = st.text("ab<>&\"'é", min_size=1)
FOLDERS = st.recursive(st.just({}), lambda inner: st.dictionaries(NAMES, inner, max_size=3))


@given(FOLDERS)
def test_every_bookmark_is_found_in_its_folders(tree):
    def export(folders):
        inner = "".join(f"<DT><H3>{escape(name)}</H3>\n{export(below)}" for name, below in folders.items())
        return f'<DL><p>{inner}<DT><A HREF="u">a</A></DL><p>'

    def paths(folders, above=()):
        return [path for name, below in folders.items() for path in paths(below, (*above, name))] + [above]

    assert [folders for folders, _ in bookmarks(export(tree))] == paths(tree)
