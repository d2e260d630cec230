"""The day's weather at the venue, from Open-Meteo."""

import datetime as dt
import os
from importlib import import_module
from typing import Literal

import aiohttp
from pydantic import BaseModel

from hostline.conversation.call import call_of
from hostline.language import N_
from hostline.support.errors import HostlineError
from restaurant.dialogue.effects import Forecast
from restaurant.venue import Venue
from tools.userdata import Context

PUBLIC_API = "https://api.open-meteo.com"
CUSTOMER_API = "https://customer-api.open-meteo.com"
TIMEOUT_S = 4
FAHRENHEIT_REGIONS = {"US", "AS", "GU", "MP", "PR", "VI", "BS", "BZ", "KY", "FM", "LR", "MH", "PW"}

# WMO weather interpretation codes, worded to follow "expect".
CONDITIONS = {
    (0,): N_("clear skies"),
    (1,): N_("mostly clear skies"),
    (2,): N_("some cloud"),
    (3,): N_("overcast skies"),
    (45, 48): N_("fog"),
    (51, 53, 55): N_("drizzle"),
    (56, 57): N_("freezing drizzle"),
    (61,): N_("light rain"),
    (63,): N_("rain"),
    (65,): N_("heavy rain"),
    (66, 67): N_("freezing rain"),
    (71, 77): N_("light snow"),
    (73,): N_("snow"),
    (75,): N_("heavy snow"),
    (80, 81): N_("showers"),
    (82,): N_("heavy showers"),
    (85, 86): N_("snow showers"),
    (95,): N_("thunderstorms"),
    (96, 99): N_("thunderstorms with hail"),
}


class Daily(BaseModel):
    """Open-Meteo's columns, which hold one row here. A value that its models lack is null."""

    weather_code: tuple[int | None]
    temperature_2m_max: tuple[float]
    temperature_2m_min: tuple[float]
    precipitation_probability_max: tuple[int | None] = (None,)


async def forecast_for(context: Context, day: dt.date) -> Forecast | None:
    try:
        return await _fetch(context.userdata.book.venue, day)
    except (aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError, OverflowError) as error:
        problem = (
            f"Open-Meteo gave no forecast ({type(error).__name__}). If this lasts, check the OPEN_METEO_ settings."
        )
        call_of(context.session).report_error("tool", HostlineError(problem))
        return None


async def _fetch(venue: Venue, day: dt.date) -> Forecast:
    unit: Literal["fahrenheit", "celsius"] = "fahrenheit" if venue.region in FAHRENHEIT_REGIONS else "celsius"
    query = {
        "latitude": str(venue.latitude),
        "longitude": str(venue.longitude),
        "daily": ",".join(Daily.model_fields),
        "temperature_unit": unit,
        "timezone": venue.timezone.key,  # Otherwise a day runs from midnight in Greenwich.
        "start_date": day.isoformat(),
        "end_date": day.isoformat(),
    }
    if key := os.environ.get("OPEN_METEO_API_KEY"):
        query["apikey"] = key
    host = os.environ.get("OPEN_METEO_BASE_URL") or (CUSTOMER_API if key else PUBLIC_API)
    url = f"{host.rstrip('/')}/v1/forecast"
    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT_S), trust_env=True) as http,
        http.get(url, params=query, allow_redirects=False, raise_for_status=True) as response,
    ):
        daily = Daily.model_validate((await response.json())["daily"])
    return Forecast(
        date=day,
        conditions=next((words for codes, words in CONDITIONS.items() if daily.weather_code[0] in codes), None),
        high=round(daily.temperature_2m_max[0]),
        low=round(daily.temperature_2m_min[0]),
        unit=unit,
        precipitation_percent=daily.precipitation_probability_max[0],
    )


def __getattr__(name: str) -> object:
    if name == "tell_weather":  # It was released here, and its module imports this one.
        return import_module("tools.released").tell_weather
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
