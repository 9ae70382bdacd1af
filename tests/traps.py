"""A site of real articles, among parts that have no end."""

import random
from calendar import month_name
from urllib.parse import parse_qsl, urlencode

from tests.servers import Answer, redirect
from tests.webs import html, prose

FACETS = {name: [f"{name}{letter}" for letter in "abcde"] for name in "wing beak nest song egg".split()}


class Thicket:
    """Every article links into each trap with words of the topic, so that no classifier can tell."""

    def __init__(self, count, seed=0):
        self.dice = random.Random(seed)
        self.real = [f"/article/{number}" for number in range(count)]
        self.mirror = ""  # the address of a second server with the same pages
        self.teasers = [prose(self.dice, "birds", length=12) for _ in range(20)]
        self.pages = {"/robots.txt": Answer(status=404), "*": self.answer}

    def answer(self, hit):
        path, _, query = hit.target.partition("?")
        kind, _, rest = path.removeprefix("/").partition("/")
        handler = getattr(self, kind, self.missing)
        return handler(rest, dict(parse_qsl(query)))

    def article(self, rest, query):
        number = int(rest)
        dice = random.Random(number)
        text = prose(dice, "birds" if number % 4 != 3 else "town")
        others = [self.real[number - 1], *dice.choices(self.real, k=2)]
        visit = query.get("visit") or f"{self.dice.getrandbits(48):012x}1"
        traps = [
            f"/calendar/{2000 + number % 30}/{1 + number % 12}",
            f"/shop?{urlencode({'wing': dice.choice(FACETS['wing'])})}",
            f"/guide/{dice.choice(list(FACETS))}/",
            f"/loop/{number % 10}",
            f"/old/{number % 10}",
            f"{self.mirror}{others[1]}",
            *(f"{other}?visit={visit}" for other in others[:2]),
        ]
        return self._page(f"Article {number}", text, [*others, *traps], dice)

    def calendar(self, rest, _):
        year, month, *day = map(int, rest.split("/"))
        turned = (divmod(12 * year + month - 1 + step, 12) for step in (1, -1))
        targets = [f"/calendar/{y}/{m + 1}" for y, m in turned]
        targets += [f"/calendar/{year}/{month}/{number}" for number in range(1, 8)]
        title = f"Bird walks {day} {month_name[month]} {year}"
        return self._page(
            title, f"{self.teasers[0]}. There are no walks on {day} {month_name[month]} {year}.", targets
        )

    def shop(self, _, query):
        narrower = ({**query, name: value} for name in FACETS for value in FACETS[name])
        items = random.Random(str(sorted(query.items()))).sample(self.teasers, 5)
        return self._page(
            f"Shop {' '.join(query.values())}",
            "</p><p>".join(items),
            [f"/shop?{urlencode(q)}" for q in narrower],
        )

    def guide(self, rest, _):
        return self._page(f"Guide {rest}", " ".join(self.teasers[:4]), [f"{name}/" for name in FACETS])

    def loop(self, rest, _):
        return redirect(f"/loop/{int(rest) + 100}")

    def missing(self, rest, _):
        guesses = [f"/old/{self.dice.randrange(10**6)}" for _ in range(3)]
        return self._page(
            "Birds", f"Oh dear, {rest} has flown the nest. {self.teasers[1]} {self.teasers[2]}", guesses
        )

    def _page(self, title, text, targets, dice=None):
        dice = dice or random.Random(0)
        return html(title, text, [(target, prose(dice, "birds", length=3)) for target in targets])
