"""Private documents, robots' limits on showing a page, rejections and outages."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote_plus, urldefrag, urlencode

import sqlalchemy as sa
from alembic import context, op

from bingo.model.redaction import is_secret_field, placeholder, replacements
from bingo.model.urls import LONGEST_URL, host_of, key, url_key
from bingo.store.columns import KEY, LONG_TEXT, TIME, packed, table_options, unpacked
from portal_wrapping.identity import without_parameters

revision = "0008"
down_revision = "0007"

_FILES = "file:"
_IS_PUBLIC = "(d.private_scope IS NULL OR d.private_scope IN (SELECT name FROM published_scopes))"
_VIEWS = {
    "bingo_filings": """
        SELECT f.document_id, f.topic_id, t.path AS topic, f.confidence, f.authority
        FROM filings f JOIN topics t ON t.id = f.topic_id JOIN entries e ON e.document_id = f.document_id""",
    "bingo_links": f"""
        SELECT l.source_id, coalesce(u.redirect_id, u.id) AS target_id, u.url AS target_url, l.anchor
        FROM links l JOIN urls u ON u.id = l.target_id JOIN documents d ON d.id = l.source_id
        WHERE {_IS_PUBLIC}""",
    "bingo_records": f"""
        SELECT r.document_id, p.name AS portal, d.url, d.title, r.fields
        FROM records r JOIN portals p ON p.id = r.portal_id JOIN documents d ON d.id = r.document_id
        WHERE d.withheld IS NULL AND {_IS_PUBLIC}""",
}
_URL_COLUMNS = (
    "urls.url urls.outcome documents.url log.url log.detail feedback.url runs.outcome records.fields".split()
)
_ID_COLUMNS = """urls.id urls.referrer_id urls.redirect_id documents.id documents.original_id
    documents.canonical_id texts.document_id examples.document_id filings.document_id entries.document_id
    links.source_id links.target_id watches.id log.url_id log.referrer_id fingerprints.document_id
    feedback.document_id records.document_id records.page_id portals.page_id""".split()


def upgrade() -> None:
    """The rows change in one transaction, after the last step that MySQL commits by itself."""
    facts = context.config.attributes
    _add_tables()
    for name, query in _VIEWS.items():
        op.execute(f"DROP VIEW IF EXISTS {name}")
        op.execute(f"CREATE VIEW {name} AS {query}")
    for scope in facts.get("published", ()):
        _run("INSERT INTO published_scopes VALUES (:scope, true)", scope=scope)
    _run("UPDATE documents SET private_scope = :files WHERE url LIKE 'file:%'", files=_FILES)
    private_sites = {*_sites_of_runs(), *facts.get("with_credentials", ())}
    for site in private_sites - {*facts.get("without_credentials", ())}:
        _make_private(site)
    for pair in facts.get("secrets", ()):
        _make_private_with(pair)
    _withhold_records_of_noindex_pages()
    _withdraw()
    of_forms = _secrets_of_forms()
    _strip_record_urls(of_forms)
    _redact(of_forms | facts.get("secrets", {}))
    _redact_texts(replacements(pair.partition("=")[::2] for pair in facts.get("secrets", ())), of_forms)
    _keep_rejections()
    # A stored validator may belong to an outage notice, and a 304 would hide a page's robots directives.
    _run("UPDATE watches SET etag = NULL, last_modified = NULL")


def _run(statement: str, **values: object) -> sa.CursorResult[*tuple[Any, ...]]:
    return op.get_bind().execute(sa.text(statement), values)


def _add_tables() -> None:
    op.add_column("runs", sa.Column("warnings", sa.JSON))
    op.add_column("documents", sa.Column("private_scope", sa.String(300)))
    op.add_column("documents", sa.Column("noarchive", sa.Boolean))
    op.add_column("documents", sa.Column("max_snippet", sa.Integer))
    op.add_column("documents", sa.Column("unavailable_after", TIME))
    indexes = {"documents_by_scope": "private_scope", "documents_by_expiry": "unavailable_after"}
    for name, column in indexes.items():
        op.create_index(name, "documents", [column], sqlite_where=sa.text(f"{column} IS NOT NULL"))
    op.create_table(
        "published_scopes",
        sa.Column("name", sa.String(300), primary_key=True),
        sa.Column("is_indexed", sa.Boolean, nullable=False),
        **table_options(),
    )
    op.create_table(
        "rejections",
        sa.Column("document_id", KEY, sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
        **table_options(),
    )
    op.create_table(
        "properties",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("value", LONG_TEXT, nullable=False),
        **table_options(),
    )
    op.create_table(
        "outages",
        sa.Column("id", KEY, primary_key=True, autoincrement=False),
        sa.Column("host", sa.String(300), nullable=False),
        sa.Column("since", TIME, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("given_up_at", TIME),
        **table_options(),
    )


def _sites_of_runs() -> Iterator[str]:
    """Runs kept only the names of their [[host]] tables, so any of them may have had credentials."""
    for settings in _run("SELECT settings FROM runs").scalars():
        yield from (name for name in json.loads(settings)["host"] if name != "*")


def _make_private(site: str) -> None:
    """Its pages, those that its redirects led to, and the records of its portals."""
    scope = host_of(site)
    mark = "UPDATE documents SET private_scope = :scope WHERE"
    for beginning in {site, site.replace("http://", "https://")}:
        statement = f"{mark} kind = 'page' AND substr(url, 1, :length) = :site"
        _run(statement, scope=scope, site=beginning, length=len(beginning))
    landings = "SELECT redirect_id FROM urls WHERE host_id = :host"
    own_visits = "SELECT id FROM urls WHERE referrer_id IN (SELECT id FROM urls WHERE host_id = :host)"
    statement = f"{mark} private_scope IS NULL AND id IN ({landings}) AND id IN ({own_visits})"
    _run(statement, scope=scope, host=key(scope))
    for id_, service in _run("SELECT id, service FROM portals").all():
        if host_of(json.loads(service)["action"]) == scope:
            _run(f"{mark} id IN (SELECT document_id FROM records WHERE portal_id = :id)", scope=scope, id=id_)


def _make_private_with(pair: str) -> None:
    query = "SELECT id, url, redirect_id FROM urls WHERE instr(url, :pair) > 0"
    for id_, url, landing in _run(query, pair=pair).all():
        statement = "UPDATE documents SET private_scope = :scope WHERE id IN (:id, :landing)"
        _run(statement, scope=host_of(url), id=id_, landing=landing)


def _withhold_records_of_noindex_pages() -> None:
    query = """SELECT r.document_id FROM records r JOIN urls u ON u.id = r.page_id
        JOIN documents page ON page.id = coalesce(u.redirect_id, u.id)
        WHERE page.withheld = 'noindex' AND (page.barrier IS NULL OR u.redirect_id IS NULL)"""
    for id_ in _run(query).scalars().all():
        _run("UPDATE documents SET withheld = 'noindex' WHERE id = :id", id=id_)
        _run("DELETE FROM filings WHERE document_id = :id", id=id_)


def _withdraw() -> None:
    """Remove withheld and private documents from the index. Their texts stay."""
    hidden = f"document_id IN (SELECT d.id FROM documents d WHERE d.withheld IS NOT NULL OR NOT {_IS_PUBLIC})"
    rows = f"SELECT document_id, :time FROM entries WHERE {hidden}"
    _run(f"INSERT INTO changes (document_id, noted_at) {rows}", time=_now())
    _run(f"DELETE FROM entries WHERE {hidden}")


def _secrets_of_forms() -> dict[str, str]:
    """The secrets of forms that went into URLs, each with its placeholder."""
    services = (json.loads(service) for service in _run("SELECT service FROM portals").scalars())
    constants = (one for service in services for one in service["parameters"] if one["type"] == "constant")
    pairs = (pair for one in constants for pair in one["default"] if len(pair[1]) < LONGEST_URL)
    return {
        urlencode([(name, value)]): urlencode([(name, placeholder(value))])
        for name, value in pairs
        if is_secret_field(name, value)
    }


def _strip_record_urls(pairs: Iterable[str]) -> None:
    """Strip forms' secrets from records' URLs, and recompute the ids that were made from those URLs."""
    query = """SELECT d.id, d.url, p.service FROM documents d JOIN records r ON r.document_id = d.id
        JOIN portals p ON p.id = r.portal_id WHERE instr(d.url, :pair) > 0"""
    for pair in pairs:
        ids = {}
        for id_, url, service in _run(query, pair=pair).all():
            host = host_of(json.loads(service)["action"])
            bare = without_parameters(url, {unquote_plus(pair.partition("=")[0])})
            _run("UPDATE documents SET url = :url WHERE id = :id", url=bare, id=id_)
            _run("UPDATE records SET page_id = :page WHERE document_id = :id", page=url_key(bare), id=id_)
            old, new = (key(f"{host} {url_key(page)}#{mark}") for page, mark in map(urldefrag, (url, bare)))
            if id_ == old and not _run("SELECT 1 FROM documents WHERE id = :id", id=new).first():
                ids[new] = old
        _renumber([(old, new) for new, old in ids.items()])
        for id_ in (*ids, *ids.values()):
            _run("INSERT INTO changes (document_id, noted_at) VALUES (:id, :time)", id=id_, time=_now())


def _redact_texts(of_urls: Mapping[str, str], of_forms: Iterable[str]) -> None:
    """Redact secrets that a response has repeated in its text."""
    fields = ((name, unquote_plus(value)) for name, _, value in (pair.partition("=") for pair in of_forms))
    secrets = {**of_urls, **replacements(fields)}
    samples = _run("SELECT portal_id, number, compressed FROM portal_samples").all() if secrets else ()
    statement = "UPDATE portal_samples SET compressed = :data WHERE portal_id = :portal AND number = :number"
    for portal, number, data in samples:
        _run(statement, data=packed(_replaced(unpacked(data), secrets)), portal=portal, number=number)
    for id_ in _run("SELECT id FROM documents WHERE private_scope > ''").scalars().all() if of_urls else ():
        text = unpacked(_run("SELECT compressed FROM texts WHERE document_id = :id", id=id_).scalar_one())
        if (clean := _replaced(text, of_urls)) != text:
            _run("UPDATE texts SET compressed = :data WHERE document_id = :id", data=packed(clean), id=id_)
            _run("DELETE FROM entries WHERE document_id = :id", id=id_)
            _run("UPDATE published_scopes SET is_indexed = false")  # which brings the entry back
    _replace_in(["documents.title", "links.anchor", "links.context"], of_urls)


def _replace_in(columns: Iterable[str], replaced: Mapping[str, str]) -> None:
    for table, column in (name.split(".") for name in columns):
        update = f"UPDATE {table} SET {column} = replace({column}, :old, :new)"
        for old in sorted(replaced, key=len, reverse=True):
            _run(f"{update} WHERE instr({column}, :old) > 0", old=old, new=replaced[old])


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"


def _redact(pairs: Mapping[str, str]) -> None:
    """Redact secrets in URLs. A URL's id is its hash, so the id changes too."""
    ids = {}
    for pair in pairs:
        for id_, url in _run("SELECT id, url FROM urls WHERE instr(url, :pair) > 0", pair=pair).all():
            ids[id_] = url_key(_replaced(url, pairs))
    _replace_in([*_URL_COLUMNS, "runs.settings"], pairs)
    _renumber(list(ids.items()))


def _replaced(text: str, pairs: Mapping[str, str]) -> str:
    for pair in sorted(pairs, key=len, reverse=True):
        text = text.replace(pair, pairs[pair])
    return text


def _renumber(ids: Sequence[tuple[int, int]]) -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    _run("PRAGMA defer_foreign_keys = ON" if is_sqlite else "SET foreign_key_checks = 0")
    for start in range(0, len(ids), 500):
        chunk = ids[start : start + 500]
        cases = " ".join(f"WHEN {old} THEN {new}" for old, new in chunk)
        olds = ", ".join(str(old) for old, _ in chunk)
        for table, column in (name.split(".") for name in _ID_COLUMNS):
            _run(f"UPDATE {table} SET {column} = CASE {column} {cases} END WHERE {column} IN ({olds})")
    if not is_sqlite:
        _run("SET foreign_key_checks = 1")


def _keep_rejections() -> None:
    """`page reject` made a page a counterexample of each top topic. Unless it is filed, it stays out."""
    _run(
        """INSERT INTO rejections SELECT x.document_id FROM examples x JOIN topics t ON t.id = x.topic_id
        WHERE x.origin = 'correction' AND NOT x.positive AND NOT t.retired AND instr(t.path, '/') = 0
          AND NOT EXISTS (SELECT 1 FROM filings f WHERE f.document_id = x.document_id)
        GROUP BY x.document_id
        HAVING count(*) = (SELECT count(*) FROM topics WHERE NOT retired AND instr(path, '/') = 0)"""
    )
