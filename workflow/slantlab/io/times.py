"""Reads times as people write them, and refuses those that could be read two ways."""

from collections.abc import Callable
from datetime import datetime
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from slantlab.errors import InputError, Rows

EXAMPLE = "2019-11-09 13:05:58"
DATE_AND_HOUR = r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d"
YEAR_LAST = (
    r"(?i)^(?P<first>\d{1,2})(?P<mark>[/.-])(?P<second>\d{1,2})[/.-](?P<year>\d{4})"
    r"(?:,? +(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<seconds>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)?)?$"
)


def parse_times(rows: Rows, text: pd.Series) -> np.ndarray:
    """In UTC. A column has one form throughout: Unix times, ISO dates, or year-last dates."""

    def cause(row: int) -> str:
        return f"the time {text.iloc[row]!r} is not like the others, or not like {EXAMPLE}"

    # Such as 20191109. With the hour alone it has a Unix time's ten digits, so all must fit.
    is_compact = text[:1].str.fullmatch(r"(19|20)\d{6}(\d{4}|\d{6})?").all()
    is_compact |= all(part.str.fullmatch(DATE_AND_HOUR).all() for part in (text[:1], text))
    if not is_compact and text[:1].str.fullmatch(r"\d+(\.\d*)?(e\+?\d+)?").all():
        rows.require_all((numbers := pd.to_numeric(text, errors="coerce")).notna(), cause)
        rows.require_all(
            [not numbers.between(20_000, 80_000).all()],
            f"these times could be a spreadsheet's days or seconds; write them like {EXAMPLE}",
        )
        # Seconds, milliseconds, microseconds or nanoseconds: whichever gives a year before 5000.
        unit = 1000.0 ** (2 - np.searchsorted([1e11, 1e14, 1e17], numbers.max()))
        return (numbers.to_numpy(float) * unit).round().astype("datetime64[us]")
    if text[:1].str.match(r"\d{1,2}[/.-]").all():
        return _year_last(rows, text, cause)
    if is_compact:
        text = text.str.replace(r"^(\d{8})(\d+)$", r"\1T\2", regex=True)
    times = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    rows.require_all(times.notna(), cause)
    return times.dt.tz_localize(None).to_numpy("datetime64[us]")


def _year_last(rows: Rows, text: pd.Series, cause: Callable[[int], str]) -> np.ndarray:
    parts = pc.extract_regex(pa.array(text), YEAR_LAST)
    rows.require_all(parts.is_valid(), cause)
    fields = pa.table(parts).to_pandas()
    numbers = fields.drop(columns=["mark", "half"]).replace("", "0").astype("double[pyarrow]")
    first, second, year, hour, minute, seconds = numbers.to_numpy(float).T
    # Where dates are written with dots, the day comes first.
    is_day_first = (first > 12).any() or (fields["mark"] == ".").all()
    if not is_day_first and (second <= 12).all():
        rows.require_all(
            first == second,
            lambda row: (
                f"the date {text.iloc[row]!r} could have its day or its month first, and so could "
                f"all others; write them like {EXAMPLE}"
            ),
        )
    day, month = (first, second) if is_day_first else (second, first)
    dates = pd.to_datetime({"year": year, "month": month, "day": day}, errors="coerce")
    half = fields["half"].str.lower().to_numpy()
    rows.require_all(dates.notna() & (hour < 24) & (minute < 60) & (seconds < 61), cause)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    since_midnight = ((hour * 60 + minute) * 60 + seconds) * 1e6
    return dates.to_numpy("datetime64[us]") + since_midnight.round().astype("timedelta64[us]")


def as_time(given: datetime | np.datetime64 | str) -> np.datetime64:
    """One time from a program, in UTC. Text is an ISO date, which can be read only one way."""
    try:
        time = pd.Timestamp(datetime.fromisoformat(given) if isinstance(given, str) else given)
    except TypeError, ValueError:
        time = pd.NaT
    if time is pd.NaT or isinstance(given, Real):
        raise InputError(f"the time {given!r} is no datetime, and not like {EXAMPLE}")
    return time.to_datetime64().astype("datetime64[us]")


def parse_time(text: str, origin: str) -> np.datetime64:
    """One time from a config."""

    class Setting(Rows):
        def place(self, row: int) -> str:
            return origin

    if not text.strip():
        raise InputError(f"{origin}: is empty")
    return parse_times(Setting(), pd.Series([text.strip()]))[0]
