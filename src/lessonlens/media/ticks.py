"""The evenly spaced moments at which a recording is sampled."""

import math
from dataclasses import dataclass
from typing import Self

# Containers round timestamps to a millisecond, so a frame this little after a tick is on it.
ROUNDING_S = 0.001


@dataclass(frozen=True)
class Ticks:
    """The moments `first_s + k * every_s`, for each k below `count`."""

    first_s: float
    every_s: float
    count: int

    @classmethod
    def across(cls, start_s: float, end_s: float, every_s: float) -> Self:
        """The middle of each step of a range; of the range itself, if that is too short to reach one."""
        count = math.ceil((end_s - start_s) / every_s - 0.5 - 1e-9)
        if count < 1:
            return cls((start_s + end_s) / 2, every_s, 1)
        return cls(start_s + every_s / 2, every_s, count)

    def time_s(self, index: int) -> float:
        return self.first_s + index * self.every_s

    def count_before(self, time_s: float) -> int:
        """How many ticks have passed when a frame with this timestamp appears."""
        return math.ceil(min(max((time_s - ROUNDING_S - self.first_s) / self.every_s, 0), self.count))
