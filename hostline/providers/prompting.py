"""Tells Whisper what it is likely to hear: the app's words, and the kind of answer that was asked for."""

# Sample answers help with a lone number, but sample times, phone numbers and spellings leak into the transcript.
# The numbers are out of order so that Whisper does not count on, and "um" and "no" are there to stay themselves.
LEAD_INS = {
    "date": (
        "We are open January, February, March, April, May, June, July, August, September, October, November, December, "
        "on Monday, Tuesday, Wednesday, Thursday, Friday, Saturday and Sunday. What day would you like?"
    ),
    "time": "What time?",
    "count": (
        "Um. No. Yes. Uh. How many people? Seven. Zero. Three. Nine. One. Six. Eight. Five. Two. Four. Ten. Twelve."
    ),
    "name": "How is that spelled? What name is it under?",
    "phone": "What is your phone number?",
    "yes or no": "Is that right?",
    "anything else": "Is there anything else?",
    "overlap": "Mm-hmm. Uh-huh. Yeah. Okay. No, wait. Sure. I see. Stop. Got it. Right. Sorry? Yes.",
}


def listening_prompt(expected: str, vocabulary: list[str]) -> str:
    # The app's words draw a number or a name away from what was said, and take time to read.
    words = f"{', '.join(vocabulary)}." if vocabulary and expected not in ("count", "name", "phone", "digits") else ""
    return f"{words} {LEAD_INS.get(expected, '')}".strip()
