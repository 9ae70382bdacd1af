"""Detecting pages served instead of the content: logins, bot challenges, consent walls and soft 404s."""

import re

from turbohtml import Document

NO_TEXT = "a page without text"
NEEDS_SCRIPTS = "a page that is empty without JavaScript"
REPOSITORY = "a reply of an OAI-PMH repository"
LOGIN = "a login page"
CHALLENGE = "a bot challenge"
NOT_FOUND = "a notice that the page was not found"

# A page with more words of main text is content, even if it has a banner or a login box.
MAX_WORDS = 150
_MAX_NOTICE_WORDS = 60
MAX_SHELL_WORDS = 25
_LONGEST_SENTENCE = 200

MOUNT_IDS = ("app", "root", "__next", "__nuxt")  # where frameworks put the application
_EMPTY_MOUNT = ", ".join(f"{one}:empty" for one in ("app-root", *(f"div#{id_}" for id_ in MOUNT_IDS)))

_CHALLENGE = re.compile(
    r"checking (?:if the site connection|your browser)|just a moment\.\.\.|attention required!"
    r"|(?:verify|verifying|confirm|prove) (?:that )?you(?: are|'re) (?:a |not a )?(?:human|robot|bot)"
    r"|are you a (?:robot|human)|unusual traffic from your|(?:complete|solve) the (?:captcha|security check)"
    r"|enable javascript and cookies|making sure you're not a bot"
    r"|dass sie (?:ein mensch|kein roboter|kein bot) sind|sind sie ein mensch|browser wird (?:über|ge)prüft"
)
_CONSENT = re.compile(
    r"(?:we|partners|website|site) uses? cookies|accept (?:all )?cookies|(?:value|care about) your privacy"
    r"|before you continue|(?:verwende[nt]|nutz(?:en|t)|setzen) (?:\w+ ){0,3}cookies|cookies akzeptieren"
    r"|bevor sie (?:fortfahren|weitergehen)|mit werbung (?:und tracking )?(?:weiter)?lesen"
)
_CONSENT_WORDS = re.compile(
    r"cookie|consent|privacy|personal|partners|tracking|advertis|accept|reject|prefer"
    r"|einwillig|zustimm|datenschutz|werbung|akzeptier|ablehn|einstellung"
)
_LOGIN = re.compile(r"\b(?:log ?in|sign ?in|anmeld\w+|einloggen)\b")
_LOGIN_REQUIRED = re.compile(
    r"(?:log ?in|sign ?in) (?:to (?:continue|view|read|see|your account)|required)"
    r"|must be (?:logged|signed) in|bitte melden sie sich an|anmeldung erforderlich"
)
_WAITING = re.compile(
    r"enable javascript|javascript aktivieren|^(?:loading|please wait|wird geladen)(?: \w+){0,3}\W*$",
    re.IGNORECASE,
)
_NOT_FOUND = re.compile(  # a whole sentence, or a whole part of a title
    r"(?:(?:error|fehler) )?404(?: error| not found| page not found)?|not found|no such page"
    r"|(?:\w+\W+){0,4}(?:page|url)\b.{0,60}?(?:(?:not|n't|cannot) (?:be )?found|does(?: not|n't) exist"
    r"|no longer (?:exists|available))(?: on this server| here| any ?more)?"
    r"|.{0,30}(?:not|n't|cannot) find (?:the|that|this) page.{0,40}"
    r"|(?:\w+\W+){0,4}seite\b.{0,60}?(?:nicht gefunden|existiert (?:leider )?nicht"
    r"|nicht mehr verfügbar)(?: \w+)?"
)
_PARTS = re.compile(r"[.!|\n]\s|[.!]$|\n| [-\u2013\u2014] |: ")


def barrier(title: str, text: str, all_text: str, tree: Document) -> str | None:
    """The kind of barrier that a page is, if any. `title` is all of <title>; `all_text` has boilerplate."""
    size = len(text.split(maxsplit=MAX_WORDS))
    if size > MAX_WORDS:
        return None
    own = " ".join(f"{title} {text or all_text[:5000]}".lower().split())
    if _CHALLENGE.search(own):
        return CHALLENGE
    if _CONSENT.search(own) and len(_CONSENT_WORDS.findall(own)) >= 0.06 * len(own.split()):
        return "a consent wall"
    notice = own if size <= _MAX_NOTICE_WORDS else title.lower()
    has_password = tree.select_one("input[type=password i]") is not None
    if (has_password or _LOGIN_REQUIRED.search(own)) and _LOGIN.search(notice):
        return LOGIN
    opening = _PARTS.split(text.lower(), maxsplit=2)[:2] if size <= _MAX_NOTICE_WORDS else []
    parts = (part.strip() for part in (*_PARTS.split(title.lower()), *opening))
    if any(len(part) < _LONGEST_SENTENCE and _NOT_FOUND.fullmatch(part) for part in parts):
        return NOT_FOUND
    if _is_app_shell(text, all_text, tree):
        return NEEDS_SCRIPTS
    return None if text else NO_TEXT


def _is_app_shell(text: str, all_text: str, tree: Document) -> bool:
    """Whether the page has scripts and almost no text, except a request to enable them or to wait.

    A header and a footer may stand around the empty element that the application is to fill.
    """
    words = len(all_text.split(maxsplit=MAX_WORDS))
    if words > MAX_WORDS or tree.select_one("script") is None:
        return False
    is_blank = words <= MAX_SHELL_WORDS and (not text or bool(_WAITING.search(text)))
    return is_blank or (len(text.split()) <= _MAX_NOTICE_WORDS and tree.select_one(_EMPTY_MOUNT) is not None)
