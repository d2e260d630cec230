"""All that the front desk says. The English here is also the key to each line in the catalogues, in `../locales`."""

from pathlib import Path

from restaurant.dialogue.english.desk import DeskLines
from restaurant.dialogue.english.guests import GuestLines
from restaurant.dialogue.english.menu import MenuLines
from restaurant.dialogue.english.records import RecordLines

LOCALES = Path(__file__).parent.with_name("locales")


class Lines(RecordLines, MenuLines, GuestLines, DeskLines):
    pass


English = Lines
