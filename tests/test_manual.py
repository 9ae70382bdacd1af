"""The manual is complete, its links lead somewhere, and the tutorial does what it says."""

import contextlib
import re
import socket
import subprocess
from pathlib import Path

import pytest

from bingo.project import Project
from tests.browser import client, serving
from tests.commands import BINGO, bingo
from tests.compatibility import surface
from tests.examples.test_walkthroughs import steps, tidy
from tests.projects import configure

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]


def read(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def named(lines):
    """The words after the kind of each line that only names something."""
    return [line.split()[1:] for line in lines if not re.match("required|.* (may be|at) ", line)]


def test_the_reference_has_every_command_with_its_options_and_no_others():
    options = {}
    for words in named(surface.commands()):
        command = " ".join(word for word in words if word[0].isalpha())
        options.setdefault(command, set()).update(word for word in words if word[0] == "-")
    groups = {command.rpartition(" ")[0] for command in options}
    real = {command: flags - {"--project"} for command, flags in options.items() if command not in groups}
    rows = re.findall(r"^\| `(bingo(?: [a-z][a-z-]*\b)+)(.*?)` \|", read("commands.md"), re.MULTILINE)
    assert {command: set(re.findall(r"-[a-z-]+", usage)) for command, usage in rows} == real


def keys_in(page, heading):
    section = read(page).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))))


def test_the_reference_has_every_setting_and_no_others():
    real = {name for (name,) in named(surface.settings())}
    tables = {name.partition(".")[0] for name in real if "." in name}
    documented = keys_in("settings.md", "At the top") | {
        f"site.{key}" for key in keys_in("site.md", "Settings")
    }
    for table in tables:
        keys = keys_in("settings.md", f"`[{table}]`") | keys_in("settings.md", f"`[[{table}]]`")
        documented |= {f"{table}.{key}" for key in keys}
    assert documented == real - tables


def test_the_reference_has_every_view_and_column(tmp_path):
    rows = {line.split("`")[1]: line for line in read("api.md").splitlines() if line.startswith("| `bingo_")}
    columns = named(surface.views(Project(configure(tmp_path, [], {}))))
    assert columns and [(view, name) for view, name in columns if f"`{name}`" not in rows[view]] == []


@pytest.mark.parametrize(("module", "page"), surface.MODULES.items())
def test_the_reference_has_every_python_name(module, page):
    code = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", read(page)))))
    names = {words[0].rpartition(".")[2] for words in named(surface.python_names()) if module in words[0]}
    assert names and names - code == set()


def test_the_architecture_names_modules_that_exist():
    packages = "bingo|spiders|classifiers|portal_wrapping|ontology"
    names = set(re.findall(rf"`((?:{packages})(?:\.\w+)*)`", read("architecture.md"))) - {"bingo.toml"}
    paths = [ROOT / name.replace(".", "/") for name in names]
    assert paths and [path for path in paths if not (path.is_dir() or path.with_suffix(".py").exists())] == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists() and (not anchor or anchor in anchors(file)), target


def two_free_ports():
    for _ in range(100):
        with socket.create_server(("127.0.0.1", 0)) as first, contextlib.suppress(OSError, OverflowError):
            port = first.getsockname()[1]
            socket.create_server(("127.0.0.1", port + 1)).close()
            return port, port + 1
    raise RuntimeError("No two ports in a row are free.")


@pytest.fixture
def tutorial():
    """Its text, with the ports on which the practice web is running."""
    ports = two_free_ports()
    text = re.sub(r"\b810([12])\b", lambda port: str(ports[int(port[1]) - 1]), read("tutorial.md"))
    arguments = re.search(r"^bingo (demo .*)", text, re.MULTILINE)[1].split()
    with subprocess.Popen([BINGO, *arguments], stdout=subprocess.PIPE, text=True) as sites:
        try:
            assert f":{ports[1]}/" in sites.stdout.readline()
            yield text
        finally:
            sites.terminate()


def test_the_tutorial_gives_what_it_shows(tutorial, tmp_path):
    for arguments, shown in steps(tutorial):
        output = bingo(tmp_path, *arguments).stdout
        assert [line for line in shown if tidy(line) not in tidy(output)] == [], output
        if arguments[0] == "init":
            (tmp_path / "bingo.toml").write_text(re.search(r"```toml\n(.*?)```", tutorial, re.DOTALL)[1])
    with serving(tmp_path) as url, client(url, follow_redirects=True) as http:
        pages = [http.get(path) for path in re.findall(r"<http://127.0.0.1:8000(.*?)>", tutorial)]
    assert [page.status_code for page in pages] == [200] * 3
