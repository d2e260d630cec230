"""Spoken values, in and out, as pure functions.

`find_details` picks the words for each detail out of an utterance, the `parse_*` functions turn those words
into values, and the `say_*` functions turn values back into words. The parsers know English; the words that are
said may be in any `Language`.
"""

from hostline.language.answers import agreement
from hostline.language.catalogue import ENGLISH, N_, Language, Languages
from hostline.language.choices import pick_choice
from hostline.language.counts import parse_count
from hostline.language.dates import parse_date
from hostline.language.details import Details, find_details
from hostline.language.names import parse_name
from hostline.language.phone_fixes import amend_phone
from hostline.language.phones import parse_digits, parse_phone, phone_region
from hostline.language.prose import speakable
from hostline.language.saying import (
    say_date,
    say_digits,
    say_list,
    say_number,
    say_ordinal,
    say_phone,
    say_time,
)
from hostline.language.times import parse_delay, parse_time
from hostline.language.utterance import DetailKind

__all__ = [
    "ENGLISH",
    "N_",
    "DetailKind",
    "Details",
    "Language",
    "Languages",
    "agreement",
    "amend_phone",
    "find_details",
    "parse_count",
    "parse_date",
    "parse_delay",
    "parse_digits",
    "parse_name",
    "parse_phone",
    "parse_time",
    "phone_region",
    "pick_choice",
    "say_date",
    "say_digits",
    "say_list",
    "say_number",
    "say_ordinal",
    "say_phone",
    "say_time",
    "speakable",
]
