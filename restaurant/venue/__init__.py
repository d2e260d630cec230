"""The owner's files: the venue's profile, hours and menu, and the sample."""

from restaurant.venue.profile import (
    DEFAULT_REGION,
    SAMPLE_VENUE,
    ReservationRules,
    TakeoutRules,
    TextRules,
    Venue,
    Voice,
    load_venue,
    venue_folders,
    venues_under,
)

__all__ = [
    "DEFAULT_REGION",
    "SAMPLE_VENUE",
    "ReservationRules",
    "TakeoutRules",
    "TextRules",
    "Venue",
    "Voice",
    "load_venue",
    "venue_folders",
    "venues_under",
]
