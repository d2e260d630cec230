"""A venue as its owner describes it in `venue.toml`."""

import json
import os
import re
import tomllib
from collections import Counter
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from hostline.language import parse_phone, phone_region
from hostline.support.errors import HostlineError
from hostline.support.files import TomlFile, explain
from hostline.support.urls import HttpUrlText
from restaurant.venue.hours import Hours

SAMPLE_VENUE = Path(__file__).parent / "sample"
DEFAULT_REGION = "US"
MONTH_FIRST_REGIONS = {"US", "CA", "PR", "GU", "VI", "AS", "MP", "PH", "CN", "JP", "KR", "TW"}
SOUND_SUFFIXES = (".mp3", ".ogg", ".wav")
JOINED = "+"
MOST_JOINED = 8
MOST_MISTAKES = 50
STRAIGHT_QUOTES = str.maketrans("\u201c\u201d", '""')
ZONE_NICKNAMES = {
    "America/New_York": "eastern est edt et",
    "America/Chicago": "central cst cdt ct",
    "America/Denver": "mountain mst mdt mt",
    "America/Los_Angeles": "pacific pst pdt pt",
    "America/Anchorage": "alaska",
    "America/Phoenix": "arizona",
    "Pacific/Honolulu": "hawaii",
    "Europe/London": "uk bst british",
}


def _zone(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        likely = _likely_zone(str(name))
        advice = f'. Did you mean "{likely}"?' if likely else ', such as "America/Los_Angeles"'
        raise ValueError(f"{name!r} is not a time zone name{advice}") from None


def _likely_zone(name: str) -> str | None:
    words = re.findall(r"[a-z]+", name[:100].lower())
    cities = {zone.rpartition("/")[2].lower(): zone for zone in sorted(available_timezones()) if "/" in zone}
    near = get_close_matches(name[:100].rpartition("/")[2].lower().replace(" ", "_"), cities, n=1, cutoff=0.8)
    nicknamed = [zone for zone, nicknames in ZONE_NICKNAMES.items() if {*words} & {*nicknames.split()}]
    is_elsewhere = {*words} & {"european", "europe", "australian", "australia"}
    return nicknamed[0] if nicknamed and not is_elsewhere else cities[near[0]] if near else None


def _international(number: str, info: ValidationInfo) -> str:
    """One with no country code is from the time zone's country."""
    zone = (info.context or {}).get("zone")
    region = DEFAULT_REGION if number.startswith("+") or not zone else _country_of(zone)
    if region and (parsed := parse_phone(number, region)):
        return parsed
    raise ValueError(f'{number!r} is not a whole number with its country code, such as "+14155550100"')


def _country_of(zone: str) -> str | None:
    rows = (line.split("\t") for line in (files("tzdata.zoneinfo") / "zone.tab").read_text("utf-8").splitlines())
    return next((row[0] for row in rows if row[2:3] == [zone]), "US" if zone.startswith("US/") else None)


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, int) and not isinstance(value, bool) else value


def _listed(value: object) -> object:
    """ "2, 2, 4" for a list of seats, and "4-1 + 4-2" for a join."""
    return re.split(r"\s*[,+&]\s*|\s+and\s+|\s+", value.strip()) if isinstance(value, str) else value


def _joins(value: object) -> object:
    """A single join is often written without the outer list."""
    is_single = isinstance(value, list) and value and all(re.fullmatch(r"\d+-\d+", str(each)) for each in value)
    return [value] if is_single or isinstance(value, str) else value


def _currency(code: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", code):
        raise ValueError(f'{code!r} is not a three-letter currency code, such as "USD"')
    return code.upper()


def _percent(value: object) -> object:
    return value.rstrip("% ").replace(",", ".") if isinstance(value, str) else value


def _unquoted(value: object) -> object:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


def _sound_file(name: str) -> str:
    if not name.lower().endswith(SOUND_SUFFIXES):
        raise ValueError(f'{name!r} is not an MP3, OGG or WAV file, such as "dining-room.mp3"')
    return name.replace("\\", "/")


def _respelling(spelling: str) -> str:
    if spelling.lower().endswith(SOUND_SUFFIXES):
        raise ValueError("a pronunciation is a spelling, not a file. Ambience goes directly under [voice]")
    return spelling


Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Phone = Annotated[Words, AfterValidator(_international), BeforeValidator(_as_text)]
VoiceName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")]
Seats = Annotated[int, Field(strict=True, ge=1, le=500), BeforeValidator(_unquoted)]
Minutes = Annotated[int, Field(strict=True, ge=0, le=24 * 60), BeforeValidator(_unquoted)]
Cap = Annotated[int, Field(strict=True, ge=1, le=100_000), BeforeValidator(_unquoted)]
Amount = Annotated[int, Field(strict=True, ge=1, le=10**12), BeforeValidator(_unquoted)]
Window = Annotated[int, Field(strict=True, ge=1, le=30 * 24), BeforeValidator(_unquoted)]
Join = Annotated[list[Words], Field(min_length=2, max_length=MOST_JOINED), BeforeValidator(_listed)]


class Section(BaseModel):
    # A mistyped key would otherwise leave a default in force without anyone knowing.
    model_config = ConfigDict(extra="forbid", frozen=True)


class ReservationRules(Section):
    tables: Annotated[list[Seats], BeforeValidator(_listed)] = Field(default=[], max_length=1000)
    joins: Annotated[list[Join], BeforeValidator(_joins)] = Field(default=[], max_length=200)
    turn_minutes: Minutes = Field(default=90, ge=5)
    max_party: Seats | None = None
    last_seating_minutes: Minutes = 30
    max_days_ahead: int = Field(default=365, strict=True, ge=0, le=3650)
    guests_per_quarter_hour: Cap | None = None
    late_grace_minutes: Minutes = 15
    waitlist: bool = True
    hold_minutes: Minutes = Field(default=15, ge=1)

    @cached_property
    def seats_by_table(self) -> dict[str, int]:
        """Smallest first. "4-2" is the second four-seater, however the owner orders the list."""
        return _labelled(self.tables)

    @cached_property
    def seats_by_join(self) -> dict[str, int]:
        """Smallest first. Of a row of three or more, any neighbours may be joined."""
        runs = (join[a:b] for join in self.joins for a in range(len(join)) for b in range(a + 2, len(join) + 1))
        seats = {JOINED.join(run): sum(map(self.seats_by_table.__getitem__, run)) for run in runs}
        return dict(sorted(seats.items(), key=lambda pair: (pair[1], pair[0].count(JOINED))))

    @property
    def largest_party(self) -> int:
        """The largest table or join caps `max_party`."""
        most_seats = max([*self.tables, *self.seats_by_join.values()], default=0)
        return min(self.max_party or most_seats, most_seats)

    @field_validator("joins")
    @classmethod
    def _joins_name_tables(cls, joins: list[list[str]], info: ValidationInfo) -> list[list[str]]:
        known = _labelled(info.data.get("tables", []))
        for join in joins if "tables" in info.data else ():
            if unknown := [label for label in join if label not in known]:
                raise ValueError(f"there is no table {unknown[0]!r}. The tables are {', '.join([*known][:40])}")
            if len({*join}) < len(join):
                raise ValueError(f"{join} has a table twice")
        return joins

    @model_validator(mode="after")
    def _rules_need_tables(self) -> Self:
        if self.model_fields_set and "tables" not in self.model_fields_set:
            raise ValueError("it needs the seats at each table, such as tables = [2, 2, 4]")
        return self


def _labelled(tables: list[int]) -> dict[str, int]:
    sizes = sorted(Counter(tables).items())
    return {f"{seats}-{number}": seats for seats, count in sizes for number in range(1, count + 1)}


class TakeoutRules(Section):
    prep_minutes: Minutes = 20
    kitchen_url: HttpUrlText | None = None
    orders_per_quarter_hour: Cap | None = None


class TextRules(Section):
    sender: Phone | None = Field(default=None, alias="from")
    """Texts are off without it."""
    per_day: Cap = 500
    remind_hours: Annotated[int, Field(strict=True, ge=0, le=168), BeforeValidator(_unquoted)] = 4


class Limits(Section):
    """On what callers write. Many guests may share a source, so its caps are higher and its hours fewer."""

    hours: Window = 24
    source_hours: Window = 4
    bookings_per_call: Cap = 5
    bookings_per_number: Cap = 10
    bookings_per_source: Cap = 20
    waitlist_per_call: Cap = 5
    waitlist_per_number: Cap = 10
    waitlist_per_source: Cap = 20
    orders_per_call: Cap = 4
    orders_per_number: Cap = 10
    orders_per_source: Cap = 30
    order_value_per_call: Amount = 1000
    order_value_per_number: Amount = 1500
    order_value_per_source: Amount = 3000
    messages_per_call: Cap = 5
    messages_per_number: Cap = 10
    messages_per_source: Cap = 20
    wrong_codes_per_source: Cap = 6
    wrong_codes_per_venue: Cap = 20


class Voice(Section):
    cartesia: VoiceName | None = None
    openai: VoiceName | None = None
    deepgram: VoiceName | None = None
    piper: VoiceName | None = None
    ambience: Annotated[Words, AfterValidator(_sound_file)] | None = None
    pronunciations: dict[Words, Annotated[Words, AfterValidator(_respelling)]] = Field(default={}, max_length=1000)

    @property
    def by_provider(self) -> dict[str, str]:
        return self.model_dump(exclude={"ambience", "pronunciations"}, exclude_none=True)


class Venue(Section):
    id: Words
    org: Words | None = None
    name: Words
    timezone: Annotated[ZoneInfo, PlainValidator(_zone)]
    phone: Phone | None = None
    staff_phone: Phone | None = None
    address: Words | None = None
    greeting: Words | None = None
    latitude: float | None = Field(default=None, ge=-90, le=90)
    longitude: float | None = Field(default=None, ge=-180, le=180)
    currency: Annotated[str, AfterValidator(_currency)] = "USD"
    tax_percent: Annotated[Decimal, Field(ge=0, le=100, decimal_places=6), BeforeValidator(_percent)] = Decimal(0)
    hours: Hours
    reservations: ReservationRules = ReservationRules()
    takeout: TakeoutRules = TakeoutRules()
    texts: TextRules = TextRules()
    limits: Limits = Limits()
    voice: Voice = Voice()
    translations: dict[str, dict[Words, Words]] = {}
    """By language, the owner's names and sentences in that language."""

    @property
    def region(self) -> str:
        """The country that a phone number is in when a caller gives no country code."""
        number = self.phone or self.staff_phone or self.texts.sender
        return (phone_region(number) if number else None) or DEFAULT_REGION

    @property
    def writes_day_first(self) -> bool:
        if self.phone or self.staff_phone:
            return self.region not in MONTH_FIRST_REGIONS
        return self.timezone.key.startswith(("Europe/", "Africa/", "Australia/", "Asia/"))


def load_venue(folder: Path, *, is_copy: bool = False) -> Venue:
    """Every mistake is reported at once. A copy of `venue.toml` that is kept elsewhere has no sound file beside it."""
    file = profile_file(folder)
    values, problems = {"id": folder.resolve().name} | file.values, list(file.mistakes)
    zone = str(values.get("timezone"))
    try:
        context = {"zone": zone if "/" in zone else _likely_zone(zone)}
        venue = Venue.model_validate(values, context=context)
    except ValidationError as error:
        problems += _in_words(error, file)
    voice = file.values.get("voice")
    sound = str(voice.get("ambience") if isinstance(voice, dict) else "").replace("\\", "/")
    if sound.lower().endswith(SOUND_SUFFIXES) and not is_copy and not (folder / sound).is_file():
        place = file.place_of(["voice", "ambience"])
        problems.append(f"{place}: voice.ambience names {sound}, which is not in {folder}. Put the file there.")
    if problems:
        raise HostlineError("\n".join([*dict.fromkeys(problems)][:MOST_MISTAKES]))
    return venue


def profile_file(folder: Path) -> TomlFile:
    return TomlFile(folder / "venue.toml", mend=_quoted)


def _in_words(error: ValidationError, file: TomlFile) -> list[str]:
    sections = (Venue, ReservationRules, TakeoutRules, TextRules, Limits, Voice)
    known = [field.alias or name for section in sections for name, field in section.model_fields.items()]
    lines: list[str] = []
    # A mistyped key also shows up as a missing one, and the mistyped one has a line to point at.
    for problem in sorted(error.errors()[:MOST_MISTAKES], key=lambda problem: problem["type"] == "missing"):
        keys = [key for key in problem["loc"] if isinstance(key, str) and key != "[key]"]
        if not (problem["type"] == "missing" and any(f"Did you mean {keys[-1]}?" in line for line in lines)):
            lines.append(f"{file.place_of(keys)}: {'.'.join(keys)} {explain(problem, known)}")
    return lines


def _quoted(line: str) -> str:
    """A line as it would be with the quotes that TOML needs: `tax_percent = 11.75%`, `sat,sun = off`."""
    key, equals, rest = line.translate(STRAIGHT_QUOTES).partition("=")
    key, value = key.strip(), re.split(r"\s+#", rest.strip())[0]
    if not (equals and value):
        return line
    key = key if re.fullmatch(r"""[\w.-]+|["'].*""", key) else json.dumps(key)
    try:
        tomllib.loads(f"value = {value}")
    except tomllib.TOMLDecodeError:
        value = value if value[0] in "\"'[{" else json.dumps(value, ensure_ascii=False)
    return f"{key} = {value}"


def venue_folders(folder: Path) -> list[Path]:
    """`folder` if it is a venue's, or else those of its subfolders that are."""
    folders = [folder] if (folder / "venue.toml").exists() else venues_under(folder)
    if not folders:
        raise HostlineError(f"There is no venue.toml in {folder}. Set HOSTLINE_VENUE to a venue's folder.")
    return folders


def venues_under(folder: Path) -> list[Path]:
    """Hidden folders are passed over, so that a venue can be prepared in one."""
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208
    except OSError:
        return []
    # This runs for most requests, and pathlib's glob takes several times as long.
    return [folder / name for name in names if name[0] != "." and os.access(f"{folder}/{name}/venue.toml", os.F_OK)]
