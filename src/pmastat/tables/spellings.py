"""Telling when two texts in one column are spellings of the same value."""

import datetime
import re
from collections.abc import Sequence

from pmastat.tables.headings import Role, role
from pmastat.text import fold

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_UNAMBIGUOUS = [
    re.compile(r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"),
    re.compile(r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)"),
    re.compile(rf"{_DAY}[-/. ]*{_MONTH}[-/, ]*{_YEAR}"),
    re.compile(rf"{_MONTH}[- ]*{_DAY}[-, ]+{_YEAR}"),
    re.compile(rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}"),
]
_EITHER_ORDER = re.compile(r"(\d\d?)[-/](\d\d?)[-/](\d{4}|\d\d)")
_TIME = re.compile(r"[ t](\d\d?):(\d\d)(?::(\d\d)(?:\.0+)?)?z?$")
_SERIAL_ORIGIN = datetime.date(1899, 12, 30)


def comparable(texts: Sequence[str], heading: str = "") -> list[str]:
    """For each text of a column, a key that its other spellings share.

    Case, spacing and a closing full stop never matter, nor does the format of dates. For
    replicates and years, 1, 01 and 1.0 are the same.
    """
    keys = [fold(text.removesuffix(".") if text[-2:-1].isalpha() else text) for text in texts]
    meaning = role(heading)
    if meaning in (Role.REPLICATE, Role.PERIOD):
        keys = [re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", key) for key in keys]
    if meaning is Role.DATE or all(map(_is_date, filter(None, keys))):
        return _date_keys(keys)
    return keys


def is_year(text: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", text))


def _is_date(text: str) -> bool:
    """Whether a text is a date with a four-digit year, and could be nothing else."""
    return bool(re.search(r"\d{4}", text)) and not text.isdigit() and bool(_readings(text))


def _date_keys(keys: list[str]) -> list[str]:
    readings = [_readings(key) for key in keys]
    certain = {next(iter(found.values())) for found in readings if len(set(found.values())) == 1}
    orders = {order for found in readings if len(found) == 1 for order in found} - {""}

    def choose(key: str, found: dict[str, str]) -> str:
        if len(orders) == 1 and orders <= found.keys():
            return found[min(orders)]
        # With no sign of the order, 1/2/2024 is the date that the column also spells in full.
        spelt = certain.intersection(found.values())
        return spelt.pop() if len(spelt) == 1 else " or ".join(found.values()) or key

    return [choose(key, found) for key, found in zip(keys, readings, strict=True)]


def _readings(key: str) -> dict[str, str]:
    """The dates that a text can mean, in ISO form, by the order of day and month assumed."""
    clock = ""
    if time := _TIME.search(key):
        key, parts = key[: time.start()], [int(part or 0) for part in time.groups()]
        clock = f" {parts}" if any(parts) else ""
    if re.fullmatch(r"[2-5]\d{4}", key):
        return {"": f"{_SERIAL_ORIGIN + datetime.timedelta(int(key))}{clock}"}
    if match := _EITHER_ORDER.fullmatch(key):
        first, second, year = match.groups()
        dates = {"day first": _iso(year, second, first), "month first": _iso(year, first, second)}
    else:
        match = next(filter(None, (pattern.fullmatch(key) for pattern in _UNAMBIGUOUS)), None)
        dates = {"": _iso(**match.groupdict())} if match else {}
    return {order: date + clock for order, date in dates.items() if date}


def _iso(year: str, month: str, day: str) -> str:
    """The date, or nothing if there is no such day."""
    century = "" if len(year) == 4 else "19" if year >= "69" else "20"
    number = _MONTHS.index(month) + 1 if month in _MONTHS else int(month)
    try:
        return datetime.date(int(century + year), number, int(day)).isoformat()
    except ValueError:
        return ""
