"""Splits a wide query into narrower ones, for portals that show only their first hits."""

from collections import Counter
from collections.abc import Collection

from portal_wrapping.forms.words import YEARS
from portal_wrapping.queries.progress import QueryProgress
from portal_wrapping.queries.sources import choices, menus
from portal_wrapping.service import Parameter, Role, Service, Type, Values

_SMALLEST_CAP = 5
_OVERESTIMATE = 1.2  # a claimed total may be too high by this factor
_MAX_ORDERS = 4


def find_cap(history: Collection[QueryProgress]) -> int | None:
    """The most records that one query can show, if the portal has such a limit."""
    most = max((progress.found for progress in history), default=0)
    longest = [each for each in history if each.is_finished and each.found >= max(0.9 * most, _SMALLEST_CAP)]
    cut_short = any(each.total and each.total > _OVERESTIMATE * each.found for each in longest)
    alike = sum(each.total in (None, most) and each.found == most for each in longest) > 1 and most % 5 == 0
    return most if cut_short or alike else None


def is_capped(progress: QueryProgress, cap: int) -> bool:
    return progress.found >= cap or (progress.total or 0) > cap


def may_be_capped(progress: QueryProgress, most: int) -> bool:
    """Whether it may have further hits. No query has ever shown more than the `most`."""
    found, total = progress.found, progress.total
    if total is None:
        return found == most > 0 and found % 5 == 0
    return found + progress.skipped < total or (found == most and found % (10 if found < 50 else 50) == 0)


def by_range(service: Service, values: Values, numbers: Counter[int]) -> list[Values]:
    """Split the query in two on a range parameter, at the median of the numbers in known records."""
    for parameter in service.inputs:
        span = dict(values).get(parameter.name, "..")
        if parameter.type is Type.RANGE and (halves := _halves(parameter, span, numbers)):
            return [_with(values, parameter, half) for half in halves]
    return []


def by_choice(service: Service, values: Values, numbers: Counter[int]) -> list[Values]:
    """Split the query by menu option, known year, or else sort order, which changes the first hits."""
    given = dict(values)
    offers = [(menu, [option.value for option in choices(menu)]) for menu in menus(service)]
    years = [str(number) for number, _ in numbers.most_common(200) if number in YEARS]
    offers += [(p, years) for p in service.inputs if p.type is Type.NUMBER and p.quantity == "year"]
    offers += [(order, _other_orders(order)) for order in service.with_role(Role.SORT)]
    for parameter, offered in offers:
        if parameter.name not in given and offered:
            return [_with(values, parameter, value) for value in offered]
    return []


def _other_orders(parameter: Parameter) -> list[str]:
    default = {value for _, value in parameter.default}
    return [option.value for option in choices(parameter) if option.value not in default][:_MAX_ORDERS]


def _halves(parameter: Parameter, span: str, numbers: Counter[int]) -> list[str]:
    low, dots, high = span.partition("..")
    high = high if dots else low
    if parameter.options:
        numbers = Counter(int(option.value) for option in parameter.options if option.value.isdecimal())
    dated = parameter.quantity in ("year", "date")
    digits = 4 if parameter.quantity == "date" else None
    least, most = float(low[:digits] or "-inf"), float(high[:digits] or "inf")
    inside = sorted(n for n in numbers if least <= n <= most and (n in YEARS or not dated))
    if dated and len(inside) > 1:
        middle = _median(inside[:-1], numbers)
        start = inside[inside.index(middle) + 1] if parameter.options else middle + 1
        end, beginning = ("-12-31", "-01-01") if digits else ("", "")
        return [f"{low}..{middle}{end}", f"{start}{beginning}..{high}"]
    if not dated and len(inside) > 2:  # the halves share an end, so that no fraction falls between them
        middle = _median(inside[1:-1], numbers)
        return [f"{low}..{middle}", f"{middle}..{high}"]
    return []


def _median(ordered: list[int], weights: Counter[int]) -> int:
    remaining = sum(weights[number] for number in ordered) / 2
    for number in ordered:
        remaining -= weights[number]
        if remaining <= 0:
            break
    return number


def _with(values: Values, parameter: Parameter, value: str) -> Values:
    return tuple(sorted((dict(values) | {parameter.name: value}).items()))
