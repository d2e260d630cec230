"""Notices a phone keypad's tones (DTMF) in a frame of audio."""

import numpy as np

ROWS_HZ = (697, 770, 852, 941)
COLUMNS_HZ = (1209, 1336, 1477, 1633)
WITHIN_HZ = 60
SHORTEST_S = 0.01
# Of the frame's power: in the two tones together, and in the weaker.
PAIR_SHARE, WEAKER_SHARE = 0.75, 0.06


def has_keypad_tone(samples: np.ndarray, rate: int) -> bool:
    if len(samples) < SHORTEST_S * rate or not samples.any():
        return False
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    near = np.abs(np.fft.rfftfreq(len(samples), 1 / rate) - np.array([ROWS_HZ, COLUMNS_HZ])[..., None]) <= WITHIN_HZ
    row, column = (near * power).sum(axis=2).max(axis=1)
    return bool(row + column > PAIR_SHARE * power.sum() and min(row, column) > WEAKER_SHARE * power.sum())
