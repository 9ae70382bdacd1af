"""Pages that stand in place of the content that was asked for."""

import re

NO_TEXT = "a page without text"

# A page with more of its own to say than this is content, whatever banner or login box it carries.
_MOST_WORDS = 150
_MOST_WORDS_BESIDE_A_LOGIN = 60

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
_LOGIN_DEMAND = re.compile(
    r"(?:log ?in|sign ?in) (?:to (?:continue|view|read|see|your account)|required)"
    r"|must be (?:logged|signed) in|bitte melden sie sich an|anmeldung erforderlich"
)


def barrier(title: str, text: str, all_text: str, *, has_password: bool = False) -> str | None:
    """What kind of barrier a page is, if any. `text` is its main text, `all_text` has the furniture too."""
    size = len(text.split(maxsplit=_MOST_WORDS))
    if size > _MOST_WORDS:
        return None
    own = " ".join(f"{title} {text or all_text[:5000]}".lower().split())
    if _CHALLENGE.search(own):
        return "a bot challenge"
    if _CONSENT.search(own) and len(_CONSENT_WORDS.findall(own)) >= 0.06 * len(own.split()):
        return "a consent wall"
    asks = has_password or _LOGIN_DEMAND.search(own)
    if asks and (_LOGIN.search(title.lower()) or (size <= _MOST_WORDS_BESIDE_A_LOGIN and _LOGIN.search(own))):
        return "a login page"
    return None if text else NO_TEXT
