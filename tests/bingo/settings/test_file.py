import pytest

from bingo import settings
from bingo.errors import InputError
from bingo.settings import new_topic, topics

CRAWL = '[crawl]\ncontact = "mailto:a@example.org"\n'
CLEAN = f'{CRAWL}allowed_hosts = ["example.org"]\n\n[[topic]]\npath = "Vögel/Eulen"\nexamples = ["a.txt"]\n'


def load(folder, content):
    (folder / "bingo.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return settings.load(folder)


def test_the_template_states_the_defaults(tmp_path):
    text = settings.create(tmp_path, "mailto:a@example.org").read_text()
    uncommented = [
        line.removeprefix("# ") if " = " in line else line
        for line in text.split("# Add topics")[0].split("\n")
    ]
    assert load(tmp_path, "\n".join(uncommented)) == load(tmp_path, CRAWL)


def test_init_overwrites_nothing(tmp_path):
    load(tmp_path, CLEAN)
    with pytest.raises(InputError, match="exists already"):
        settings.create(tmp_path, "")
    assert (tmp_path / "bingo.toml").read_text() == CLEAN


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        f'language = "English"\n{CLEAN}',
        CLEAN.replace("Vögel/Eulen", " Vo\u0308gel / Eulen/"),
        CLEAN.replace('["a.txt"]', '" a.txt"'),
        CLEAN.replace('["example.org"]', '["https://Example.org/"]'),
    ],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{CRAWL}max_page = 5", 'crawl.max_page is not a setting. Did you mean "max_pages"?'),
        ('[crawl]\ncontcat = "a@b"', 'crawl.contcat is not a setting. Did you mean "contact"?'),
        (f'{CRAWL}language = "german"', "crawl.language is not a setting. It belongs at the top"),
        (f"delay = 2\n{CRAWL}", "delay is not a setting. It belongs in the table crawl."),
        (f"{CRAWL}[[topics]]", 'topics is not a setting. Did you mean "topic"?'),
        (f'{CRAWL}[topic]\npath = "A"', "begin each topic with [[topic]]"),
        (f'{CRAWL}delay = "1"', 'crawl.delay is "1": write a number, without quotes.'),
        (f"{CRAWL}delay = -1", "crawl.delay is -1: it should be greater than or equal to 0."),
        (f'{CRAWL}strategy = "best"', "it should be 'focused', 'paper' or 'breadth-first'"),
        (f'{CRAWL}start = ["example.org"]', 'crawl.start[1] is "example.org": write a whole URL'),
        (f'{CRAWL}allowed_hosts = ["example.org/birds"]', 'write a host such as "example.org"'),
        (f'{CRAWL}max_time = "2"', "write a duration with its unit"),
        (f'{CRAWL}[learning]\nclassifier = "tree"', "installed classifiers: rocchio, svm"),
        (f'{CRAWL}[[topic]]\npath = "A//B"', 'topic[1].path is "A//B": write names with "/" between them'),
        (f'{CRAWL}[[topic]]\npath = "A"\n[[topic]]\npath = "A "', 'the topic "A" stands 2 times'),
        (f'hierarchies = ["B"]\n{CRAWL}[[topic]]\npath = "A"', 'hierarchies names "B"'),
        ('[crawl]\ncontact = "a@b\\r\\nX-Header: 1"', "crawl.contact is"),
        ("[crawl]", "crawl.contact is missing: add contact ="),
        ("[crawl]\ncontact = \u201ca@b\u201d", "Use straight quotes"),
        (f'{CRAWL}[[topic]]\npath = "A"\nexamples = ["C:\\Users\\a.txt"]', "Write paths with /"),
        (f'{CRAWL}[[topic]]\npath = "A"\nexamples = ["docs\\notes.txt"]', "Write paths with /"),
        (f"{CRAWL}delay\N{NO-BREAK SPACE}= 1", "no-break space"),
        (f"{CRAWL}delay = 1\ndelay = 2", "delay"),
    ],
)
def test_a_mistake_gets_one_message_with_its_location_and_advice(tmp_path, text, message):
    with pytest.raises(InputError) as raised:
        load(tmp_path, text)
    assert message in str(raised.value)
    assert str(raised.value).count("bingo.toml") == 1


def test_all_mistakes_are_named_at_once(tmp_path):
    with pytest.raises(InputError, match=r"(?s)language.*delay"):
        load(tmp_path, f'language = "latin"\n{CRAWL}delay = true')


def test_editing_topics_keeps_comments_and_other_topics(tmp_path):
    load(
        tmp_path,
        f'# ours\nhierarchies = ["A"]\n{CRAWL}[[topic]]\npath = "A/B"\nexamples = [\n  "x", # best\n]\n',
    )
    topics.add(tmp_path, [new_topic(path="A/B", examples=["x", 'y"z']), new_topic(path="AB", query="owls")])
    topics.move(tmp_path, "A", "C")
    saved = settings.load(tmp_path)
    assert saved.topic == [new_topic(path="C/B", examples=["x", 'y"z']), new_topic(path="AB", query="owls")]
    assert saved.hierarchies == ["C"]
    assert all(comment in (tmp_path / "bingo.toml").read_text() for comment in ("# ours", "# best"))
    topics.remove(tmp_path, "C")
    assert (settings.load(tmp_path).tree.topics, settings.load(tmp_path).hierarchies) == (["AB"], [])


def test_an_edit_keeps_the_file_private(tmp_path):
    load(tmp_path, CRAWL)
    (tmp_path / "bingo.toml").chmod(0o600)
    topics.add(tmp_path, [new_topic(path="A")])
    assert (tmp_path / "bingo.toml").stat().st_mode & 0o777 == 0o600
