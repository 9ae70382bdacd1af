"""Completing the word that is being typed."""

import re
from itertools import islice

from bingo.project import Project
from bingo.search import field_syntax, fields
from bingo.search.lexicon import Lexicon
from bingo.search.readings import QueryReader, check_length
from bingo.search.spelling import Speller
from bingo.search.syntax import MIN_PREFIX, QUOTES
from bingo.search.vocabulary import MAX_CHARACTERS_EACH, Vocabulary
from bingo.store.search.fulltext import Phrase, Words
from classifiers import identifiers
from classifiers.letters import plain

MAX_SUGGESTIONS = 8
MAX_CONTEXT = 3  # the words before it that choose among the completions
MIN_PREFIX_IN_THE_INDEX = 4  # a shorter one matches too many terms

_LAST_WORD = re.compile(r"(?<![\w.])[^\W\d][\w.]*$")


def suggest(project: Project, text: str) -> list[str]:
    """The text with its last word completed, or else corrected, from what the directory shows."""
    check_length([text])
    with project.store.transaction() as db:
        lexicon = Lexicon(project, db)
        values = _with_values(lexicon, text)
        return _with_words(lexicon, text) if values is None else values


def _with_values(lexicon: Lexicon, text: str) -> list[str] | None:
    """None unless a field's value is being typed."""
    if not (typed := field_syntax.being_typed(text)):
        return None
    name, before, beginning = typed
    if not (names := fields.known(lexicon.project, lexicon.db, name)):
        return None
    values = fields.completions(lexicon.db, names, beginning, MAX_SUGGESTIONS)
    return [before + field_syntax.quoted(value) for value in values]


def _with_words(lexicon: Lexicon, text: str) -> list[str]:
    if not (last := _LAST_WORD.search(text)) or len(last[0]) < MIN_PREFIX:
        return []
    before, prefix = text[: last.start()], last[0].lower()
    completions = _beside(lexicon, before, prefix)
    if len(completions) < MAX_SUGGESTIONS:
        completions += _completions(lexicon, lexicon.vocabulary, prefix)
    if not completions and len(prefix) >= MIN_PREFIX_IN_THE_INDEX and lexicon.is_sampled:
        completions = _completions(lexicon, _with_prefix(lexicon, prefix), prefix)
    if not completions and (corrected := Speller(lexicon).corrected(text)) != text:
        return [corrected]
    return [before + word for word in dict.fromkeys(completions)][:MAX_SUGGESTIONS]


def _completions(lexicon: Lexicon, known: Vocabulary, prefix: str) -> list[str]:
    telling = (word for word in known.beginning(prefix) if lexicon.project.analyzer.term(word))
    return list(known.shown(lexicon.db, islice(telling, MAX_SUGGESTIONS)))


def _beside(lexicon: Lexicon, before: str, prefix: str) -> list[str]:
    """From the best documents for the words typed so far. First come those that follow the last of these."""
    context = before.split()[-MAX_CONTEXT:]
    words = QueryReader(lexicon.project.analyzer).read([" ".join(context)]).words()
    if not words.all_of:
        return []
    texts = lexicon.texts_with([words])
    follower = re.compile(rf"\b{re.escape(context[-1].strip(QUOTES))} +([\w.]+)", re.IGNORECASE)
    followers = {id_: " ".join(follower.findall(text[:MAX_CHARACTERS_EACH])) for id_, text in texts.items()}
    return [
        word
        for each in (followers, texts)
        for word in _completions(lexicon, Vocabulary.of(each.items()), prefix)
    ]


def _with_prefix(lexicon: Lexicon, prefix: str) -> Vocabulary:
    """The index has stems, which may be shorter than the prefix."""
    form = plain(prefix)
    if not form.isalnum():
        return lexicon.vocabulary_with([Words([(Phrase((identifiers.term(form),), as_prefix=True),)])])
    stems = (Phrase((form[:end],)) for end in range(max(len(form) - 3, MIN_PREFIX_IN_THE_INDEX), len(form)))
    phrases = (Phrase((form,), as_prefix=True), *stems)
    return lexicon.vocabulary_with(Words([phrases], language=language) for language in lexicon.analyzers)
