"""All that the front desk says, in English. Another language is a class with the same members."""

from restaurant.dialogue.english.desk import DeskLines
from restaurant.dialogue.english.guests import GuestLines
from restaurant.dialogue.english.menu import MenuLines
from restaurant.dialogue.english.records import RecordLines


class English(RecordLines, MenuLines, GuestLines, DeskLines):
    pass
