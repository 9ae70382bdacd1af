"""A generated web of university departments, where a topic is a kind of page.

Few pages link to their own kind, and each lies behind lists that are off topic. Most pages are parts of
a course or of a person's site, and have much the same words as the page that they belong to. Each
department lays out its URLs and names its lists in its own way.
"""

import random
from dataclasses import dataclass, field
from itertools import accumulate

KINDS = ("course", "student", "faculty", "project")
_WORDS = {
    "course": "course instructor syllabus lecture homework exam grading textbook hours assignments semester",
    "coursework": "homework lecture exam problem solution due points exercise answer notes submit question",
    "student": "student graduate advisor home interests working phd resume friends currently office email",
    "personal": "friends photos music hobby travel favorite links family movies home cool sports resume",
    "faculty": "professor research interests publications associate teaching received award office fax phd",
    "paper": "abstract paper results proceedings present algorithm publications journal research approach",
    "project": "project group members research goal laboratory funded overview publications software people",
    "manual": "option command file usage returns argument section default install server user example",
    "office": "department university admission information contact program degree news seminar building",
}
_LISTS = {
    "people": ("People", "Directory", "Who we are", "Personnel"),
    "student": ("Graduate students", "Students", "Grads", "Student home pages"),
    "faculty": ("Faculty", "Professors", "Faculty members", "Academic staff"),
    "course": ("Courses", "Classes", "Education", "Course pages"),
    "project": ("Research", "Projects", "Research groups", "Areas"),
}
_LAYOUTS = (
    {"person": "/info/people/{}/", "course": "/info/courses/{}/", "project": "/info/projects/{}/"},
    {"person": "/users/{}/", "course": "/users/staff/{}/index.html", "project": "/users/{}/"},
    {"person": "/homes/{}/", "course": "/education/{}/", "project": "/research/{}/www/"},
    {"person": "/~{}/home.html", "course": "/~{}/", "project": "/~{}/"},
)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
_FUNCTION_WORDS = "the of and a in is to with that for".split()


@dataclass
class _Page:
    title: str
    text: str
    links: list[tuple[str, str]] = field(default_factory=list)

    @property
    def html(self) -> str:
        items = "".join(f'<li><a href="{path}">{anchor}</a></li>' for path, anchor in self.links)
        return f"<title>{self.title}</title><h1>{self.title}</h1><p>{self.text}</p><ul>{items}</ul>"


class Campus:
    def __init__(self, seed: int) -> None:
        self._dice = random.Random(seed)
        self._vocabulary = [self._word() for _ in range(3000)]
        self._weights = list(accumulate(1 / rank for rank in range(5, 3005)))
        self._pages: dict[str, _Page] = {}
        self.members: dict[str, list[str]] = {kind: [] for kind in KINDS}
        for number, layout in enumerate(_LAYOUTS):
            self._department(
                f"/dept{number}", {kind: f"/dept{number}{path}" for kind, path in layout.items()}
            )
        self.pages = {path: page.html for path, page in self._pages.items()}

    def _word(self) -> str:
        return "".join(self._dice.choices(_SYLLABLES, k=3))

    def _name(self) -> str:
        return f"{self._word().title()} {self._word().title()}"

    def _add(self, path: str, title: str, *kinds: str, under: str | None = None) -> str:
        dice, length = self._dice, self._dice.choice((25, 60, 150))
        own = [word for kind in kinds for word in _WORDS[kind].split()]
        words = dice.choices(self._vocabulary, cum_weights=self._weights, k=length)
        words += dice.choices(own, k=length // dice.choice((3, 5, 12))) + dice.choices(
            _FUNCTION_WORDS, k=length // 2
        )
        self._pages[path] = _Page(title, " ".join(dice.sample(words, len(words))))
        if under:
            self._link(under, path)
        return path

    def _link(self, source: str, target: str, chance: float = 1) -> None:
        if self._dice.random() < chance and source != target:
            self._pages[source].links.append((target, self._pages[target].title))

    def _parts(self, owner: str, count: int, *kinds: str) -> None:
        parts = [owner]
        for number in range(count):
            word = self._dice.choice(_WORDS[kinds[0]].split())
            path, parent = (
                f"{owner.rpartition('/')[0]}/{word}{number}.html",
                self._dice.choice([owner, *parts]),
            )
            parts.append(self._add(path, f"{word.title()} {self._word()}", *kinds, under=parent))
            self._link(path, owner, 0.4)

    def _department(self, root: str, layout: dict[str, str]) -> None:
        dice, home = self._dice, self._add(f"{root}/", f"Department of {self._word().title()}", "office")
        for section in ("admission", "news", "seminar", "facilities", "alumni", "library"):
            path = self._add(f"{root}/{section}/", section.title(), "office", under=home)
            self._parts(path, dice.choice((4, 10, 50)), "manual" if section == "facilities" else "office")
        lists: dict[str, str] = {}
        for kind, names in _LISTS.items():
            name, above = dice.choice(names), lists["people"] if kind in ("student", "faculty") else home
            lists[kind] = self._add(
                f"{root}/{name.lower().replace(' ', '-')}.html", name, "office", under=above
            )
        dice.shuffle(self._pages[home].links)
        faculty = [self._member("faculty", layout["person"], lists["faculty"], home) for _ in range(25)]
        students = [self._member("student", layout["person"], lists["student"], home) for _ in range(80)]
        projects = [self._member("project", layout["project"], lists["project"], home) for _ in range(14)]
        terms = [
            self._add(f"{root}/{term.lower()}.html", term, "office", under=lists["course"])
            for term in ("Spring", "Autumn", "Earlier")
        ]
        courses = [self._member("course", layout["course"], dice.choice(terms), home) for _ in range(36)]
        for sources, targets, count, chance in (
            (students, faculty, 1, 0.4),
            (students, students, 2, 0.15),
            (students, courses, 2, 0.15),
            (students, projects, 1, 0.3),
            (faculty, courses, 2, 0.4),
            (faculty, students, 3, 0.3),
            (faculty, projects, 1, 0.5),
            (courses, faculty, 1, 0.7),
            (courses, students, 2, 0.4),
            (projects, faculty, 2, 0.8),
            (projects, students, 5, 0.7),
        ):
            for source in sources:
                for target in dice.sample(targets, count):
                    self._link(source, target, chance)

    def _member(self, kind: str, pattern: str, listing: str, home: str) -> str:
        dice, number = self._dice, self._dice.randrange(100, 10_000)
        titles = {
            "course": f"CS {number} {self._word().title()}",
            "project": f"The {self._word().title()} project",
        }
        path = pattern.format(f"cs{number}" if kind == "course" else self._word())
        if path in self._pages:
            return self._member(kind, pattern, listing, home)
        self.members[kind].append(self._add(path, titles.get(kind) or self._name(), kind, under=listing))
        parts = {"course": "coursework", "student": "personal", "faculty": "paper", "project": "paper"}[kind]
        sizes = (0, 3, 8, 20) if kind in titles else (0, 0, 1, 3, 8)
        self._parts(path, dice.choice(sizes), parts, parts, kind)
        self._link(path, home, 0.6)
        return path
