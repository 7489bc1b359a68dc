"""The colours of UA, in figures and in the report: orange below chance, blue above."""

from bisect import bisect
from itertools import pairwise

# By the way from chance (0) to all wrong (-1) or all right (1). Lightness alone orders each side.
STOPS = {
    -1.0: (127, 59, 8),
    -0.4: (241, 163, 64),
    0.0: (247, 247, 247),
    0.25: (190, 216, 236),
    0.5: (107, 174, 214),
    0.75: (33, 113, 181),
    1.0: (8, 48, 107),
}
DARK_BEYOND = 0.68


def colour(ua: float, chance: float) -> str:
    way = _way(ua, chance)
    low, high = list(pairwise(STOPS))[bisect(list(STOPS)[1:-1], way)]
    part = (way - low) / (high - low)
    mixed = (a + part * (b - a) for a, b in zip(STOPS[low], STOPS[high], strict=True))
    return "#" + "".join(f"{round(channel):02x}" for channel in mixed)


def text_colour(ua: float, chance: float) -> str:
    return "#ffffff" if abs(_way(ua, chance)) > DARK_BEYOND else "#000000"


def _way(ua: float, chance: float) -> float:
    return max(-1, (ua - chance) / (100 - chance if ua > chance else chance or 100))
