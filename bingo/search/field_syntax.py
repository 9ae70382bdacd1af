"""Fields among a search's words: genre="film noir", -genre=comedy, and genre=comedy OR genre=horror.

Each becomes a name and a value. The minus stays before the name, and OR stands between the values.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from bingo.search.query import QueryError
from bingo.search.syntax import MINUS, PHRASE, QUOTES

OR = " OR "

Pair = tuple[str, str]

_NAME = r"[^\W\d]\w*"
_IN_TEXT = re.compile(
    rf"(?<!\S)(?P<minus>[{MINUS}])?(?P<name>{_NAME})=(?P<value>{PHRASE}|[^\s{QUOTES}]+)|{PHRASE}"
)
_ARGUMENT = re.compile(rf"(?P<name>-?[^\W\d][\w -]*)=(?![{QUOTES}])(?P<value>.+)")
_FURTHER_FIELD = re.compile(rf"\s-?{_NAME}=")
_BEING_TYPED = re.compile(
    rf"(?<!\S)[{MINUS}]?(?P<name>{_NAME})=(?P<value>[{QUOTES}][^{QUOTES}]*|[^\s{QUOTES}]*)$"
)


def in_text(text: str, is_field: Callable[[str], bool]) -> tuple[str, list[Pair]]:
    """The rest of a text, and its fields. With another name, such a pair is words."""
    items, done = list[str | Pair](), 0
    for found in _IN_TEXT.finditer(text):
        if (value := _unquoted(found["value"] or "")) and is_field(found["name"]):
            items += [
                *text[done : found.start()].split(),
                ("-" * bool(found["minus"]) + found["name"], value),
            ]
            done = found.end()
    return _separated([*items, *text[done:].split()]) if items else (text, [])


def in_arguments(arguments: Sequence[str], is_field: Callable[[str], bool]) -> tuple[str, list[Pair]]:
    """The words and fields of a command line, where "genre=film noir" is one, and so is "list price=3".

    An argument may also be a whole search, such as "owl year=1990". That is left to `in_text`.
    """

    def item(argument: str) -> str | Pair:
        found = _ARGUMENT.fullmatch(argument)
        if not found or _FURTHER_FIELD.search(found["value"]):
            return argument
        is_one_field = " " not in found["name"] or is_field(found["name"].removeprefix("-"))
        return (found["name"], found["value"].strip()) if is_one_field else argument

    return _separated(list(map(item, arguments)))


def being_typed(text: str) -> tuple[str, str, str] | None:
    """If a text ends in a field: its name, all before its value, and the beginning of that."""
    found = _BEING_TYPED.search(text)
    return (found["name"], text[: found.start("value")], _unquoted(found["value"])) if found else None


def written(pairs: Iterable[Pair]) -> str:
    """As they are typed among words."""
    return " ".join(OR.join(f"{name}={quoted(one)}" for one in value.split(OR)) for name, value in pairs)


def quoted(value: str) -> str:
    return f'"{value}"' if " " in value else value


def _unquoted(value: str) -> str:
    return value.strip(QUOTES).strip()


def _separated(items: Sequence[str | Pair]) -> tuple[str, list[Pair]]:
    words, pairs = list[str](), list[Pair]()
    for before, item, after in zip(["", *items], items, [*items[1:], ""], strict=False):
        if isinstance(item, tuple) and before == "OR":
            pairs[-1] = (pairs[-1][0], pairs[-1][1] + OR + item[1])
        elif isinstance(item, tuple):
            pairs.append(item)
        elif item == "OR" and (isinstance(before, tuple) or isinstance(after, tuple)):
            _check_alternatives(before, after)
        else:
            words.append(item)
    return " ".join(words), pairs


def _check_alternatives(one: str | Pair, other: str | Pair) -> None:
    names = {each[0].lower() if isinstance(each, tuple) else "" for each in (one, other)}
    if len(names) > 1 or names.pop().startswith("-"):
        raise QueryError('OR joins words, or values of one field as in "genre=comedy OR genre=horror".')
