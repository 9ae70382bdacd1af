"""Completing the word that is being typed."""

import re
from itertools import chain, islice

from bingo.project import Project
from bingo.search.lexicon import Lexicon
from bingo.search.readings import QueryReader, check_length
from bingo.search.spelling import Speller
from bingo.search.syntax import MIN_PREFIX
from bingo.search.vocabulary import Vocabulary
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
    if not (last := _LAST_WORD.search(text)) or len(last[0]) < MIN_PREFIX:
        return []
    before, prefix = text[: last.start()], last[0].lower()
    with project.store.transaction() as db:
        lexicon = Lexicon(project, db)
        completions = _completions(lexicon, _beside(lexicon, before), prefix)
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


def _beside(lexicon: Lexicon, before: str) -> Vocabulary:
    """The words of the best documents for those typed so far."""
    context = " ".join(before.split()[-MAX_CONTEXT:])
    words = QueryReader(lexicon.project.analyzer).read([context]).words()
    return lexicon.vocabulary_with([words] if words.all_of else [])


def _with_prefix(lexicon: Lexicon, prefix: str) -> Vocabulary:
    """The index has stems, which may be shorter than the prefix."""
    form = plain(prefix)
    if not form.isalnum():
        return lexicon.vocabulary_with([Words([(Phrase((identifiers.term(form),), as_prefix=True),)])])
    stems = (Phrase((form[:end],)) for end in range(max(len(form) - 3, MIN_PREFIX_IN_THE_INDEX), len(form)))
    phrases = tuple(chain([Phrase((form,), as_prefix=True)], stems))
    return lexicon.vocabulary_with(Words([phrases], language=language) for language in lexicon.analyzers)
