"""Text to try on a parser, and a limit on its work."""

import signal
from contextlib import contextmanager

from hypothesis import strategies as st

ODD = ["²", "İ", "٣", "①", "½", "\0", "\u200b", "\xa0", "\n", "\t", " ", "-", ".", ",", "/", "(", ")", "9" * 30]
RUNAWAY_CPU_S = 10


def texts(*pieces, longest=20_000):
    """Anything at all, the parser's own words in any order, and a few of them over and over."""
    words = st.sampled_from([*pieces, *pieces, *ODD])
    gap = st.sampled_from(["", " "])

    def phrases(most):
        return st.builds(str.join, gap, st.lists(words, max_size=most))

    def repeated(head, unit, gap, tail):
        return head + (unit + gap) * (longest // max(1, len(unit + gap))) + tail

    return st.one_of(st.text(), phrases(4), phrases(10), st.builds(repeated, phrases(2), phrases(3), gap, phrases(2)))


class Runaway(BaseException):
    """No parser catches it."""


@contextmanager
def bounded():
    """Ends a parser that runs away. It counts this process's own CPU time, which a busy machine does not add to."""

    def stop(*_):
        raise Runaway

    earlier = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, RUNAWAY_CPU_S)
    try:
        yield
    except Runaway as runaway:
        raise AssertionError("The parser ran away.") from runaway
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
