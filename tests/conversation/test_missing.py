from typing import Annotated

import pytest

from hostline.conversation import Ask, HeadCount, PersonName, PhoneNumber, SpokenDate, SpokenTime
from hostline.conversation.missing import question_for


@pytest.mark.parametrize(
    ("types", "question"),
    [
        ({"at": SpokenTime, "on": SpokenDate}, "What time would you like?"),
        ({"on": SpokenDate}, "What day would you like?"),
        ({"party_size": HeadCount}, "For how many people?"),
        ({"who": PersonName}, "Can I have your name?"),
        ({"call_back": PhoneNumber}, "What's the best phone number for you?"),
        ({"date_of_birth": SpokenDate}, "What is the date of birth?"),
        ({"arrival": SpokenDate, "departure": SpokenDate | None}, "What is the arrival date?"),
        ({"ticket_number": int}, "What is the ticket number?"),
        ({"at": Annotated[SpokenTime, Ask("When?")]}, "When?"),
        ({"size": Annotated[int, Ask("How big?")]}, "How big?"),
    ],
)
def test_the_question_for_the_first_argument(types, question):
    assert question_for(next(iter(types)), types, {}).text == question
