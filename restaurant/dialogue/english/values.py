"""Days, money and dishes, as a host says them."""

import datetime as dt
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from babel.numbers import get_currency_name

from hostline.dialogue import Prompt
from hostline.language import ENGLISH, N_, Language, say_date, say_digits, say_list, say_phone, say_time, speakable
from hostline.language.saying import say_weekday
from restaurant.orders.cart import Line
from restaurant.orders.order import HALF, OrderLine
from restaurant.venue import Venue
from restaurant.venue.menu import Item

LAST_DIGITS = 4
CURRENCIES = {
    **dict.fromkeys(["USD", "CAD", "AUD", "NZD", "SGD"], ("dollar", "cent", "cents")),
    "EUR": ("euro", "cent", "cents"),
    "GBP": ("pound", "penny", "pence"),
}
MANNERS = {"no": N_("no {option}"), "extra": N_("extra {option}"), "half": N_("half {option}")}


class Values:
    """Lines that are class attributes are translated for each instance."""

    taken_in = N_("All right,")
    i_have = N_("I have")
    go_ahead = Prompt(N_("Shall I go ahead?"), N_("Please say yes to go ahead, or no to correct it."))

    def __init__(self, venue: Venue, today: dt.date, language: Language = ENGLISH) -> None:
        self.venue, self.today = venue, today
        if language.is_translated:
            language = language.with_words(venue.translations.get(language.code, {}))
            lines = {name: getattr(type(self), name) for name in dir(self) if hasattr(type(self), name)}
            vars(self).update(
                (name, _translated(line, language))
                for name, line in lines.items()
                if isinstance(line, str | Prompt | dict) and not name.startswith("_")
            )
        self.language, self._, self.ngettext = language, language.gettext, language.ngettext

    def asking(self, statement: str, question: str, rephrased: str) -> Prompt:
        return Prompt(f"{statement} {self._(question)}", f"{statement} {self._(rephrased)}")

    def date(self, day: dt.date) -> str:
        return say_date(day, self.today, self.language)

    def written_date(self, day: dt.date) -> str:
        """For a message, which is read later."""
        return f"{say_weekday(day.weekday(), self.language)} {day:%Y-%m-%d}"

    def time(self, at: dt.time) -> str:
        return say_time(at, language=self.language)

    def digits(self, digits: str) -> str:
        return say_digits(digits, self.language)

    def listed(self, items: Iterable[str], conjunction: str = "and") -> str:
        return say_list(items, conjunction, self.language)

    def foods(self, foods: Iterable[str], conjunction: str = "and") -> str:
        return self.listed(map(self.language.word, foods), conjunction)

    def name(self, written: str) -> str:
        return name(written, self.language)

    def names(self, written: Iterable[str], conjunction: str = "and") -> str:
        return names(written, conjunction, self.language)

    def title(self, line: Line | OrderLine) -> str:
        return title(line, self.language)

    def dishes(self, lines: Sequence[Line | OrderLine]) -> str:
        return dishes(lines, self.language)

    def prose(self, text: str) -> str:
        return text if self.language.is_translated else speakable(text)

    def owners(self, text: str | None) -> str:
        """The owner's own sentence. In another language it is said only if they have translated it."""
        is_sayable = text and (not self.language.is_translated or text.lower() in self.language.words)
        return self.language.word(text) if text and is_sayable else ""

    def day(self, day: dt.date) -> str:
        """As the subject of a sentence, where some languages give it an article."""
        spoken = self.date(day)
        return spoken if self._is_named(day) else self.language.pgettext("with its article", "{date}", date=spoken)

    def on_day(self, day: dt.date) -> str:
        return self.date(day) if self._is_named(day) else self._("on {date}", date=self.date(day))

    def _is_named(self, day: dt.date) -> bool:
        return 0 <= (day - self.today).days <= 1

    def span(self, start: dt.datetime, end: dt.datetime) -> str:
        return self._("from {start} to {end}", start=self.time(start.time()), end=self.time(end.time()))

    def when(self, moment: dt.datetime) -> str:
        moment = moment.astimezone(self.venue.timezone)
        day = "" if moment.date() == self.today else f"{self.day(moment.date())}, "
        return day + self._("at {time}", time=self.time(moment.time()))

    def number(self, phone: str) -> str:
        return say_phone(phone, self.venue.region, self.language)

    def money(self, cents: int) -> str:
        currency, (whole, rest) = self.venue.currency, divmod(cents, 100)
        if currency in CURRENCIES:
            large, small = self._units(CURRENCIES[currency][0], whole, rest)
        elif self.language.is_translated:
            unit = get_currency_name(currency, whole, self.language.locale)
            large = self._("{count} {currency}", count=whole, currency=unit)
            small = self._units("dollar", whole, rest)[1]
        else:
            fraction = " point " + say_digits(f"{rest:02}") if rest else ""
            return f"{self.language.number(whole)}{fraction} {' '.join(currency)}"
        if whole and rest:
            return self._("{units} and {cents}", units=large, cents=small)
        return small if rest else large

    def _units(self, unit: str, whole: int, rest: int) -> tuple[str, str]:
        if unit == "pound":
            pence = self.ngettext("{count} penny", "{count} pence", rest, count=rest)
            return self.ngettext("{count} pound", "{count} pounds", whole, count=whole), pence
        cents = self.ngettext("{count} cent", "{count} cents", rest, count=rest)
        if unit == "euro":
            return self.ngettext("{count} euro", "{count} euros", whole, count=whole), cents
        return self.ngettext("{count} dollar", "{count} dollars", whole, count=whole), cents

    def serving_times(self, item: Item) -> str:
        spells = []
        for span in dict.fromkeys(span for _, span in item.available):
            days = [day for day, its_span in item.available if its_span == span]
            said = [say_weekday(day, self.language) if isinstance(day, int) else self.date(day) for day in days]
            if {*days} >= {*range(7)}:
                when = ""
            elif len(days) > 2 and all(isinstance(a, int) and (a + 1) % 7 == b for a, b in pairwise(days)):
                when = self._("{first_day} to {last_day}", first_day=said[0], last_day=said[-1])
            else:
                when = self._("on {date}", date=self.listed(said))
            opens, closes = span.on(self.today)
            spells.append(f"{when} {self.span(opens, closes) * (opens.time() != closes.time())}".strip())
        return self._("the {dish} is only served {times}", dish=self.name(item.name), times=self.listed(spells))

    def contact_parts(self, name: str, phone: str | None, *, whole_number: bool = True) -> dict[str, str]:
        if phone and whole_number:
            phone = self._("phone number {number}", number=self.number(phone))
        elif phone:
            phone = self._("phone number ending in {digits}", digits=self.digits(phone[-LAST_DIGITS:]))
        return {"name": self._("under the name {name}", name=name), "phone": phone or ""}

    def allergy_noted(self, allergies: Sequence[str]) -> str:
        return self._("I've noted the allergy to {allergies}.", allergies=self.foods(allergies))

    @property
    def reach_staff(self) -> str:
        if self.venue.staff_phone:
            return self._("please call our staff on {number}.", number=self.number(self.venue.staff_phone))
        return self._("please speak to our staff in person.")


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def name(written: str, language: Language = ENGLISH) -> str:
    if not language.is_translated:
        return speakable(re.sub(r"[()]", "", re.sub(r'(?<=\d)"', " inch", written))).lower()
    manner, _, rest = written.lower().partition(" ")
    if manner in MANNERS and rest and written.lower() not in language.words:
        return language.gettext(MANNERS[manner], option=name(rest, language))
    return re.sub(r"[()]", "", language.word(written)).lower()


def names(written: Iterable[str], conjunction: str = "and", language: Language = ENGLISH) -> str:
    return say_list((name(each, language) for each in written), conjunction, language)


def title(line: Line | OrderLine, language: Language = ENGLISH) -> str:
    return name(line.item or getattr(line, "said", ""), language)


def dish(line: Line | OrderLine, language: Language = ENGLISH) -> str:
    said, size, count = title(line, language), name(line.variation or "", language), line.quantity
    if count > 1 and not (said.endswith("s") or language.is_translated):
        is_phrase = re.search(r" (?:of|and|with|in) |\W$", said)
        said = said if is_phrase else re.sub(r"(ch|sh|x)$", r"\1e", re.sub(r"(?<=[^aeiou])y$", "ie", said)) + "s"
    counted = language.counted(line.item or "", count)
    said = counted or said
    if size and re.search(r"\d", line.variation or ""):
        said = f"{said}, {size}"  # Or "two six piece wings" would be heard as twenty-six.
    elif size:
        said = language.gettext("{size} {dish}", size=size, dish=said)
    said = said if counted else language.ngettext("{count} {dish}", "{count} {dish}", count, count=count, dish=said)
    options = [each.replace(HALF, "half ") for each in line.options]
    # English can say "with no onions" among the rest.
    without = [each for each in options if language.is_translated and each.lower().startswith("no ")]
    if added := [each for each in options if each not in without]:
        said = language.gettext("{dish} with {options}", dish=said, options=names(added, language=language))
    note = line.note if language.is_translated else speakable(line.note)
    return ", ".join(filter(None, (said, names(without, language=language), note)))


def dishes(lines: Sequence[Line | OrderLine], language: Language = ENGLISH) -> str:
    return say_list((dish(line, language) for line in lines), language=language)


def _translated(line: object, language: Language) -> object:
    if isinstance(line, Prompt):
        return Prompt(language.gettext(line.text), line.rephrased and language.gettext(line.rephrased))
    if isinstance(line, Mapping):
        return {key: _translated(each, language) for key, each in line.items()}
    return language.gettext(str(line))
