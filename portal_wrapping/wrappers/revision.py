"""Teaches an existing wrapper some fields, and leaves its others as they are."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from portal_wrapping.wrappers.induction import from_samples, mark_samples
from portal_wrapping.wrappers.labels import Sample, check_labels
from portal_wrapping.wrappers.pages.marks import MarkedPage
from portal_wrapping.wrappers.pages.page import squeeze
from portal_wrapping.wrappers.profile import Profile, learn_profile
from portal_wrapping.wrappers.records.shape import Shape
from portal_wrapping.wrappers.rules.learning import learn_rules
from portal_wrapping.wrappers.rules.transducer import RuleTransducer
from portal_wrapping.wrappers.wrapper import Wrapper

_Reading = Sequence[MarkedPage]  # the same pages, as labelled or as a wrapper marks them


def revise(
    old: Wrapper, samples: Sequence[Sample], unlabelled: Sequence[str] = (), dropped: Collection[str] = ()
) -> Wrapper:
    """The labelled fields are learned anew. The others stay, unless `dropped` or gone from the pages."""
    given = mark_samples(samples, unlabelled, single=not old.shape.listing)
    new = from_samples(samples, given, single=not old.shape.listing)
    before, after = _read(old, given), _read(new, given)
    rules = _as_rules(old, before)
    shown = {mark.label for page in before for mark in page.marks()}
    present = [f for f in old.fields if f in rules.labels and (f in shown or f not in old.shape.usual)]
    kept = [
        field
        for field in present
        if (_is_confirmed(field, old, given, before, after) if field in new.fields else field not in dropped)
    ]
    if not (kept and shown):
        return new
    shape = _shape(old.shape, new.shape, kept)
    check_labels(shape.fields)
    transducer = _transducer(rules, _as_rules(new, after), kept)
    merged = Wrapper(shape, transducer, new.profile)
    return replace(merged, profile=_profile(_read(merged, given), shape.fields, old.profile, new.profile))


def _read(wrapper: Wrapper, pages: _Reading) -> list[MarkedPage]:
    return [MarkedPage(page.page, wrapper.mark(page.page)) for page in pages]


def _as_rules(wrapper: Wrapper, reading: _Reading) -> RuleTransducer:
    """The paper's transducers cannot be taken apart by field, so rules are learned from what they read."""
    if isinstance(wrapper.transducer, RuleTransducer):
        return wrapper.transducer
    labels = dict.fromkeys(mark.label for page in reading for mark in page.marks())
    return learn_rules(reading, labels, wrapper.shape.listing)


def _is_confirmed(field: str, old: Wrapper, given: _Reading, before: _Reading, after: _Reading) -> bool:
    """Whether the old rule reads what the new one does. It has seen more pages, so it then stays.

    Titles and links are also labelled just to say which record is meant. There the old rule may read more.
    """
    for labelled, *pages in zip(given, before, after, strict=True):
        earlier, later = (Counter(squeeze(mark.value) for mark in page.marks(field)) for page in pages)
        taught = Counter(squeeze(mark.value) for mark in labelled.marks(field))
        if field not in (old.shape.key, "url") or not old.shape.listing:
            agrees = earlier == later
        elif any(page.records and not page.sparse for page in given):
            agrees = later <= earlier and (earlier == later or not labelled.records or labelled.sparse)
        else:
            agrees = taught <= earlier
        if not agrees:
            return False
    return True


def _transducer(old: RuleTransducer, new: RuleTransducer, kept: Collection[str]) -> RuleTransducer:
    rules = [rule for rule in old.rules if rule.label in kept]
    rules += [rule for rule in new.rules if rule.label not in kept]
    # A new field may be an old one under a better name, so the two sets do not compete for slots.
    exclusive = [label for label in new.exclusive if label not in kept]
    return RuleTransducer(tuple(rules), exclusive=tuple(exclusive))


def _shape(old: Shape, new: Shape, kept: Collection[str]) -> Shape:
    fields = tuple(f for f in dict.fromkeys((*old.fields, *new.fields)) if f in kept or f in new.fields)

    def either(earlier: Sequence[str], later: Sequence[str]) -> tuple[str, ...]:
        """The labels, or beginnings of paths, that count for the wrapper which their field comes from."""
        is_kept = {name: any(f"{f}.".startswith(f"{name}.") for f in kept) for name in (*earlier, *later)}
        return (*(n for n in earlier if is_kept[n]), *(n for n in later if not is_kept[n]))

    main = old if old.key in kept else new
    openers = [label for _, label in new.breaks if label not in old.fields]
    breaks = {*old.breaks, *new.breaks, *((last, first) for last, _ in old.breaks for first in openers)}
    return replace(
        main,
        fields=fields,
        lists=tuple(sorted({*either(old.lists, new.lists), *set(old.lists).intersection(fields)})),
        usual=either(old.usual, new.usual),
        shared=either(old.shared, new.shared),
        breaks=tuple(sorted(pair for pair in breaks if set(pair) <= set(fields))),
    )


def _profile(pages: _Reading, fields: Sequence[str], old: Profile, new: Profile) -> Profile:
    profile = learn_profile(pages)
    earlier = old.fields | new.fields
    known = {field: profile.fields.get(field) or replace(earlier[field], filled=0) for field in fields}
    template = " ".join(sorted({*profile.template.split(), *old.template.split()}))
    return replace(profile, fields=known, template=template)
