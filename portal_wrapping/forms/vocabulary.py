"""Tells the labels that can be understood from those that might say anything, such as "delete"."""

import re

from portal_wrapping.forms.words import spaced

_SEARCH = """
    search find finder filter query lookup suche suchen finden filtern durchsuchen recherche rechercher
    chercher trouver filtrer buscar busca búsqueda busqueda encontrar filtrar cerca cercar ricerca trova
    filtra zoek zoeken szukaj wyszukaj pesquisar pesquisa procurar hledat vyhledat hledej hľadať hľadaj
    vyhľadať keresés keres caută cauta căutare sök søk søg haku hae etsi otsi ieškoti meklēt traži pretraži
    išči ara arama cari поиск найти искать пошук знайти шукати търсене търси αναζήτηση 搜索 搜尋 搜寻 查询
    查詢 查找 検索 検索する 검색 بحث جستجو חיפוש חפש ค้นหา खोजें tìm kiếm
"""
_HARMLESS = """
    go ok okay submit enter start begin apply show view display list browse look up get see fetch refresh
    update reload refine sort next continue back reset clear close advanced simple quick new now again here
    it all more results result records site website button btn icon image magnifier magnifying glass click
    the a this for in and or to los absenden abschicken starten anzeigen zeigen anwenden aktualisieren weiter
    zurücksetzen schließen erweiterte neue jetzt alle ergebnisse treffer der die das und oder nach
    aller lancer afficher la une avancée ir iniciar mostrar ver avanzada vai inizia avvia avanzata ga toon
    pokaż начать показать перейти вперед ок
"""
_FIELDS = """
    title author name subject keyword keywords word words term terms text phrase year date from price min max
    minimum maximum category type genre city town place location country language number isbn zip search find
    finder by what where with any your titel autor thema stichwort begriff wort jahr datum von bis preis
    kategorie ort stadt land sprache nummer
"""

_BUTTON_WORDS = frozenset(word for one in f"{_SEARCH} {_HARMLESS}".split() for word in spaced(one).split())
_LABEL_WORDS = frozenset(_FIELDS.split())
# In these languages the words for writing are known, so what is searched for may be anything.
_SEARCH_PHRASE = re.compile(
    r"(?:(?:click (?:here )?to )?search|find|filter|look up|browse|show|suche|buscar|pesquisar"
    r"|(?:re)?chercher|cerca|zoek|szukaj|поиск|найти|искать) (?!(?:y|e|et|en|i|и) ).*"
    r"|.* (?:search|suchen|finden|durchsuchen|anzeigen)|\w*suche(?: starten)?"
)


def is_known_button(label: str) -> bool:
    text = spaced(label)
    is_plain = all(word in _BUTTON_WORDS or word.isdigit() for word in text.split())
    return is_plain or bool(_SEARCH_PHRASE.fullmatch(text))


def is_known_label(label: str) -> bool:
    text = spaced(label)
    return is_known_button(label) or not _LABEL_WORDS.isdisjoint(text.split()) or "such" in text
