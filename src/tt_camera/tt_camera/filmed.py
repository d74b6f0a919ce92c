"""When a video was filmed, from its tags. Each kind of camera writes that in its own way."""

import re
from datetime import datetime, timedelta, timezone

from av.container import InputContainer
from pydantic import TypeAdapter, ValidationError

from tt_camera.container import duration_s, pictures_of

DATE = TypeAdapter(datetime)
YEARS = range(1990, 2100)  # a clock that was never set gives 1904 or 1970
ZONE_STEP = timedelta(minutes=15)
TIMECODE_DRIFT = timedelta(minutes=3)  # at 29.97 frames a second it loses 86 s a day
WESTMOST_ZONE = timedelta(hours=-10.5)


def _date(text: str) -> datetime | None:
    try:
        date = DATE.validate_python(text.partition(";")[0].strip())  # FFmpeg joins a repeated tag with ;
    except ValidationError:
        return None
    return date if date.year in YEARS else None


def _zone_of_timecode(timecode: str, utc: datetime) -> timedelta | None:
    """How far a time of day, as HH:MM:SS:FF, is ahead of `utc`, if that is a time zone's worth."""
    if not (fields := re.match(r"(\d\d):(\d\d):(\d\d)", timecode)):
        return None
    hours, minutes, seconds = map(int, fields.groups())
    ahead = timedelta(hours=hours - utc.hour, minutes=minutes - utc.minute, seconds=seconds - utc.second)
    ahead = (ahead - WESTMOST_ZONE) % timedelta(days=1) + WESTMOST_ZONE
    zone = round(ahead / ZONE_STEP) * ZONE_STEP
    return zone if abs(ahead - zone) < TIMECODE_DRIFT else None


def filmed(container: InputContainer) -> datetime | None:
    """The first picture's time, in the camera's time zone where that is known, else in this machine's."""
    given = pictures_of(container).metadata | container.metadata
    tags = {name.lower(): value for name, value in given.items()}
    # An iPhone's `creation_time` is that of the last export.
    if (apple := _date(tags.get("com.apple.quicktime.creationdate", ""))) is not None:
        return apple if apple.tzinfo else apple.astimezone()
    if (created := _date(tags.get("creation_time") or tags.get("date", ""))) is None:
        return None
    if "gopro" in tags.get("handler_name", "").lower():
        # The timecode is the local time of day. Newer models date a file in UTC, and older ones in
        # local time that they label as UTC.
        zone = _zone_of_timecode(tags.get("timecode", ""), created)
        return created.astimezone(timezone(zone)) if zone else created.replace(tzinfo=None).astimezone()
    if any(name.startswith("com.android.") for name in tags):  # it dates a file as it closes it
        created -= timedelta(seconds=duration_s(container))
    samsung = _date(f"2000-01-01T00:00:00{tags.get('com.samsung.android.utc_offset', '')}")
    return created.astimezone(samsung.tzinfo if samsung else None)
