"""Telling a text's language, as an ISO 639-1 code.

Letter trigrams name a language, but take lists, names and program code for French or Latin. So their
guess counts only where function words or the alphabet bear it out.
"""

import re
from collections.abc import Sequence

from classifiers.letters import RUN, is_unspaced, words
from classifiers.stopwords import STOPWORDS

VERSION = 1  # increment on any change here that gives a text another language

_KNOWN = """
afr af Afrikaans, aka ak Akan, amh am Amharic, ara ar Arabic, aze az Azerbaijani, bel be Belarusian,
ben bn Bengali, bul bg Bulgarian, cat ca Catalan, ces cs Czech, cmn zh Chinese, cym cy Welsh, dan da Danish,
deu de German, ell el Greek, eng en English, epo eo Esperanto, est et Estonian, fin fi Finnish, fra fr French,
guj gu Gujarati, heb he Hebrew, hin hi Hindi, hrv hr Croatian, hun hu Hungarian, hye hy Armenian,
ind id Indonesian, ita it Italian, jav jv Javanese, jpn ja Japanese, kan kn Kannada, kat ka Georgian,
khm km Khmer, kor ko Korean, lat la Latin, lav lv Latvian, lit lt Lithuanian, mal ml Malayalam,
mar mr Marathi, mkd mk Macedonian, mya my Burmese, nep ne Nepali, nld nl Dutch, nob no Norwegian, ori or Odia,
pan pa Punjabi, pes fa Persian, pol pl Polish, por pt Portuguese, ron ro Romanian, rus ru Russian,
sin si Sinhala, slk sk Slovak, slv sl Slovenian, sna sn Shona, spa es Spanish, srp sr Serbian, swe sv Swedish,
tam ta Tamil, tel te Telugu, tgl tl Tagalog, tha th Thai, tuk tk Turkmen, tur tr Turkish, ukr uk Ukrainian,
urd ur Urdu, uzb uz Uzbek, vie vi Vietnamese, yid yi Yiddish, zul zu Zulu
"""
_CODES = {long: code for long, code, _ in map(str.split, _KNOWN.split(","))}
NAMES = {code: name for _, code, name in map(str.split, _KNOWN.split(","))}

_SLICES, _SLICE = 3, 220  # the sample, since a page may begin with a notice in another language
_LATIN = re.compile(r"[a-z\u00df-\u024f\u1e00-\u1eff]")
_RUSSIAN = re.compile("[\u044b\u044d\u0451]")  # letters that it shares only with Belarusian
_NOT_RUSSIAN = re.compile("[\u0452-\u04ff\u3040-\ud7af]")  # further Cyrillic letters, and East Asian scripts
# The function words that only one language has, for common languages without a close relative.
_TELLING = {
    code: STOPWORDS[code].difference(*(listed for other, listed in STOPWORDS.items() if other != code))
    for code in ("en", "de", "fr")
}
_TELLING_SHARE = 0.12
_SURE = 0.5
_OTHER_SCRIPT_SHARE = 0.3  # pages in other scripts are full of Latin names and code
_LETTERS_A_CHARACTER = 3  # what a Chinese character is worth
_MIN_LETTERS = 12
_MIN_ACCENTED = 0.15  # the share of words, in a text whose function words are not known
_MIN_ACCENTED_WORDS = 3
_MIN_FUNCTION_SHARE = 0.06
_MIN_FUNCTION_WORDS = 3  # different ones; one less where the trigrams agree


def code_of(language: str) -> str:
    """Accepts a code, or a name such as "english"."""
    return next((code for code, name in NAMES.items() if name.lower() == language), language)


def language_of(title: str, text: str) -> str | None:
    """None where it is not clear, as for a few words or a table of names."""
    sample = _sample(f"{title}\n{text}")
    if code := _obvious(sample):
        return code
    found = [word for word in words(sample) if not word.isdigit()]
    latin = [word for word in found if _LATIN.match(word)]
    other = [word for word in found if not _LATIN.match(word)] if len(latin) < len(found) else []
    if (letters := _letters(other)) > _OTHER_SCRIPT_SHARE * (letters + sum(map(len, latin))):
        if _RUSSIAN.search(sample) and not _NOT_RUSSIAN.search(sample) and letters >= _MIN_LETTERS:
            return "ru"  # in short texts, trigrams confuse it with its relatives
        guess, is_sure = _guess(other)
        return guess if is_sure and letters >= _MIN_LETTERS else _by_function_words(other, guess)
    return _in_latin_script(latin)


def _sample(text: str) -> str:
    if len(text) <= _SLICES * _SLICE:
        return text
    step = len(text) // _SLICES
    starts = (number * step + (step - _SLICE) // 2 for number in range(_SLICES))
    return " ".join(text[start : start + _SLICE] for start in starts)


def _obvious(sample: str) -> str | None:
    """A short cut, at a tenth of the cost. It would overlook what has no spaces."""
    found = sample.lower().split()
    for code, telling in _TELLING.items() if sample.isascii() or not RUN.search(sample) else ():
        hits = list(filter(telling.__contains__, found))
        if len(hits) >= _TELLING_SHARE * len(found) and len(set(hits)) >= _MIN_FUNCTION_WORDS:
            return code
    return None


def _letters(found: Sequence[str]) -> int:
    return sum(len(word) * (_LETTERS_A_CHARACTER if is_unspaced(word) else 1) for word in found)


def _guess(found: Sequence[str]) -> tuple[str | None, bool]:
    from turbohtml.detect import detect_language  # a search does not need it

    match = detect_language(" ".join(found))
    return _CODES.get(match.language or ""), match.confidence >= _SURE


def _in_latin_script(found: Sequence[str]) -> str | None:
    guess, is_sure = _guess(found)
    accented = sum(not word.isascii() for word in found)
    has_accents = accented >= max(_MIN_ACCENTED * len(found), _MIN_ACCENTED_WORDS)
    if is_sure and has_accents and _function_words(found, "en") < _MIN_FUNCTION_WORDS + accented // 4:
        return guess
    if is_sure and guess and guess not in STOPWORDS:  # its function words may look like a neighbour's
        return "en" if _by_function_words(found, None) == "en" else guess if accented > 2 else None
    return _by_function_words(found, guess, is_sure=is_sure)


def _by_function_words(found: Sequence[str], guess: str | None, *, is_sure: bool = False) -> str | None:
    """The guess if they bear it out, or else a language that has clearly the most of them."""
    own = _function_words(found, guess)
    if is_sure and own >= max(_MIN_FUNCTION_WORDS - 1, _function_words(found, "en")):
        return guess
    counts = {code: _function_words(found, code) for code in STOPWORDS}
    first, second = sorted(counts, key=lambda code: (-counts[code], code != guess))[:2]
    leads = counts[first] - counts[second] >= (1 if counts[first] >= 2 * _MIN_FUNCTION_WORDS else 2)
    return first if counts[first] >= _MIN_FUNCTION_WORDS and (first == guess or leads) else None


def _function_words(found: Sequence[str], code: str | None) -> int:
    """How many different ones there are; 0 if they are too rare. Single letters may be anything."""
    hits = [word for word in filter(STOPWORDS.get(code or "", frozenset()).__contains__, found) if word[1:]]
    return len(set(hits)) if len(hits) >= _MIN_FUNCTION_SHARE * len(found) else 0
