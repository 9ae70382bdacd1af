"""Generated texts and webs whose true topics are known."""

import random
from dataclasses import dataclass, field

WORDS = {
    "owls": "owl nocturnal talon hoot vole barn dusk pellet tawny roost silent prey",
    "gulls": "gull coast cliff colony herring tern tide harbour webbed salt wave shore",
    "birds": "bird feather wing nest egg beak chick flight plumage migrate song perch",
    "stars": "star planet orbit telescope comet galaxy moon eclipse nebula solar gravity crater",
    "bread": "flour dough oven yeast knead crust loaf butter sugar bake rye pastry",
    "town": "council parking budget mayor vote permit street tax meeting resident ticket bus",
    "football": "goal match league striker referee team coach stadium penalty season keeper cup",
    "courses": "lecture homework exam syllabus grade book quiz assignment semester credit tutor midterm",
    "careers": "apprentice master trainee diploma wage career exam guild journeyman contract skill mentor",
}
COMMON = "year place work part people time way number form group case point world house day area".split()
_FUNCTION = "the of and a in is to with that for".split()


def prose(dice, *subjects, length=90):
    """A third each of function words, of words that any text has, and of the subjects' own."""
    own = [word for subject in subjects for word in WORDS[subject].split()]
    return " ".join(dice.choice((_FUNCTION, COMMON, own)[position % 3]) for position in range(length))


def html(title, text, links=()):
    """`links` are pairs of target and anchor."""
    anchors = "".join(f'<li><a href="{target}">{anchor}</a></li>' for target, anchor in links)
    return f"<html><head><title>{title}</title></head><body><p>{text}</p><ul>{anchors}</ul></body></html>"


@dataclass
class Web:
    pages: dict = field(default_factory=dict)
    subjects: dict = field(default_factory=dict)  # of each page

    def about(self, subject):
        return [path for path, subjects in self.subjects.items() if subject in subjects.split("+")]

    def add(self, dice, path, subjects, links=()):
        text = prose(dice, *subjects.split("+"))
        self.subjects[path] = subjects
        self.pages[path] = html(" ".join(text.split()[1:3]), text, links)


def encyclopedia(sizes, seed=0):
    """Pages link mostly within their subject. A subject may be a mix, such as "birds+owls"."""
    dice, web = random.Random(seed), Web()
    mixed = dice.sample(
        [subject for subject, size in sizes.items() for _ in range(size)], sum(sizes.values())
    )
    subject_of = {f"/page/{number}": subject for number, subject in enumerate(mixed)}
    for subject in sizes:
        ring = [path for path in subject_of if subject_of[path] == subject]
        for position, path in enumerate(ring):
            targets = [ring[position - 1], *dice.choices(ring, k=2), *dice.choices(list(subject_of), k=3)]
            anchors = [prose(dice, *subject_of[target].split("+"), length=3) for target in targets]
            web.add(dice, path, subject, zip(targets, anchors, strict=True))
    return web


def campus(departments=12, seed=0):
    """Course pages that never link to each other, two off-topic list pages below each department's home.

    Each department also has a thicket of news and sport that a crawl can get lost in. No word of the
    topic stands on the way to a course, and a URL is only a number.
    """
    dice, web = random.Random(seed), Web()
    numbers = iter(dice.sample(range(100_000), 10_000))

    def paths(count):
        return [f"/node/{next(numbers)}" for _ in range(count)]

    def linked(targets, subject):
        return [(target, prose(dice, subject, length=3)) for target in targets]

    homes = paths(departments)
    web.add(dice, "/", "town", [(home, f"Department {number}") for number, home in enumerate(homes)])
    for home in homes:
        up = [(home, "Department"), ("/", "Home")]
        (teaching,), terms = paths(1), paths(2)
        sections = [(teaching, "Teaching")]
        for subject, heading in (("town", "News"), ("football", "Sport"), ("bread", "Canteen")):
            (section,), thicket = paths(1), paths(20)
            sections.append((section, heading))
            web.add(dice, section, subject, [*up, *linked(thicket[:10], subject)])
            for path in thicket:
                web.add(dice, path, subject, [*up, *linked(dice.sample(thicket, 4), subject)])
        web.add(dice, home, "town", [up[1], *dice.sample(sections, len(sections))])
        web.add(
            dice, teaching, "town", [*up, *zip(terms, ("Spring timetable", "Autumn timetable"), strict=True)]
        )
        for term in terms:
            courses = paths(6)
            web.add(
                dice, term, "town", [*up, *((path, f"Unit {dice.randrange(100, 999)}") for path in courses)]
            )
            for path in courses:
                web.add(dice, path, "courses", up)
    return web
