"""Patterns for the words in forms: English, German, and the commonest words of some other languages."""

import re

_MAX_CHARACTERS = 1000
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[^\W\d])(?=\d)")


def spaced(*texts: str) -> str:
    """Names and labels as lower-case words: "txtUser_name" is "txt user name"."""
    joined = " ".join(texts)[:_MAX_CHARACTERS]
    return " ".join(re.findall(r"[^\W_]+", _CAMEL_CASE.sub(" ", joined).lower()))


def _pattern(anywhere: str = "", whole: str = "") -> re.Pattern[str]:
    """Field names run words together, so long words match `anywhere`. Short ones must be `whole` words."""
    parts = [*anywhere.split(), *(rf"\b{word}\b" for word in whole.split())]
    return re.compile("|".join(parts).replace("_", " ?"))


SEARCH = _pattern(
    r"(?<!re)search (?<!be)(?<!ver)such(?:e|begriff|wort|text|feld|form) recherch busca búsq busq cerca zoek "
    "szukaj pesquis поиск найти искать 搜索 検索 검색 srch keyword stichwort schlagwort volltext look_up",
    "find finde finden finder query filter filtern sök søk søg haku hae ara trouver chercher procurar hledat "
    "hľadať hľadaj keresés caută etsi otsi ieškoti meklēt traži cari пошук знайти търси αναζήτηση بحث",
)
QUERY_NAME = re.compile(r"q|s|k|p|qs|qt|kw|key|keys|terms?|words?|query|text|what|phrase|begriff")

WRITING = {
    "logs in": _pattern("log_in log_on sign_in sign_on einloggen anmeld log_out sign_out", "auth session"),
    "registers": _pattern(r"regist(?:er\b|ration|rier) sign_up create_account", "join enrol+"),
    "recovers a password": _pattern("passw(?:or)?[dt] kennwort forgot"),
    "subscribes": _pattern(
        "subscri newsletter abonn mailing_list abmeld austragen eintragen", "alerts? notify"
    ),
    "buys": _pattern(
        r"basket warenkorb check_out to_cart to_bag bestell(?!n(?:umme)?r) kaufen purchase "
        "wish_list merkzettel",
        "cart buy pay donate spenden bid buchen reserve reservieren coupon (?:book|order)_now place_order",
    ),
    "sends a message": _pattern(
        "comment kommentier feedback guest_book gästebuch", "reply antworten contact kontakt"
    ),
    "changes something": _pattern(
        "delete löschen entfernen speichern bearbeiten ändern hinzufügen erstellen anlegen "
        "hochladen abstimmen verwerfen",
        "edit save add remove create upload vote rate publish post insert modify rename move approve cancel "
        "execute install import invite replace ersetzen merge purge clear_all "
        "discard erase forget destroy sichern merken eliminar borrar guardar añadir excluir apagar salvar "
        "supprimer effacer enregistrer sauvegarder ajouter elimina cancella salva aggiungi verwijder(?:en)? "
        "opslaan bewaar bewaren toevoegen usuń zapisz dodaj удалить сохранить добавить",
    ),
}
CODE = _pattern(whole="sql sparql cmd command exec eval shell")
# On a button, these words may mean either a search or a write.
AMBIGUOUS = _pattern(
    "melden vorschlagen bestätigen anfordern",
    "send senden report suggest set request ask track follow flag claim confirm book order "
    "share mark store run",
)
PERSONAL = _pattern(
    "e_mail passw kennwort captcha user_name benutzername telefon iban card_number",
    "mail login phone pin qty quantity menge anzahl message nachricht comment kommentar betreff",
)

TOKEN = _pattern(
    "csrf xsrf token nonce view_state event_validation session sessid form_build form_key", "sid"
)
PAGE_SIZE = _pattern(
    "per_page pro_seite page_size page_len hits_per num_results max_results max_hits",
    "max limit size rows count num n rpp hits results display show treffer anzahl length",
)
SORT = _pattern(
    "sort order_by ordering reihenfolge ascending descending aufsteigend absteigend", "order relevance"
)
DISPLAY = _pattern(
    "format layout operator darstellung ansicht (?:any|all)_(?:of_the_)?words alle_wörter case_sensitive",
    "view mode op output short",
)
MENU_PROMPT = re.compile(r"(?:all|any|every|alle|beliebig|egal|select|choose|please|bitte|none|keine)\b.*|")
YEAR = _pattern("year jahr", "yr")
YEARS = range(1500, 2100)
A_YEAR = re.compile(r"(?:1[5-9]|20)[0-9]{2}")
DATE = _pattern("datum", "date")
AMOUNT = _pattern("price preis", "amount age alter cost")
LOWER = _pattern(whole="min minimum from start after since gte? low von ab 0 1")
UPPER = _pattern(whole="max maximum to end before until lte? high bis 1 2")
NEXT = re.compile(
    r"(?:next|older|more|show more|load more|weiter|weitere|nächste[rs]?|vor|vorwärts|ältere|mehr"
    r"|suivante?|siguiente)"
    r"(?: \d+)?(?: (?:page|results?|hits|matches|entries|posts|seite|treffer|ergebnisse|einträge))?"
)
FIELD_OR_OPERATOR = re.compile(
    r"id|title|titel|author|autor|subject|full ?text|volltext|all fields|alle felder|isbn|description"
    r"|keywords?|contains|enthält|equals|(?:starts|begins|ends) with|beginnt mit|and|or|not|und|oder|nicht"
)

_COMMAND_FIELD = re.compile(r"(?:\w+ )?(?:action|act|do|op|cmd|task|mode|method|func|function|command)")


def write_action(text: str) -> str:
    """The write action that these lower-case words name, such as "logs in"; "" if none."""
    return next((action for action, pattern in WRITING.items() if pattern.search(text)), "")


def commands_writing(name: str, value: str) -> str:
    """The write action that an argument such as "action=delete" requests; "" if none."""
    command = spaced(value)
    if not _COMMAND_FIELD.fullmatch(spaced(name)):
        return ""
    is_change = command in ("new", "update", "put", "patch", "set", "reset", "send")
    return "changes something" if is_change else write_action(command)
