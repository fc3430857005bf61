"""The time that each look at the class stands for."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lessonlens.lesson.info import LessonInfo


def look_spans(times: NDArray[np.float64], info: LessonInfo) -> pd.DataFrame:
    """`start_s` and `end_s` by the look's time: until the next one, unless the class goes out of view between them."""
    every_s, following = info.settings.student_every_s, np.append(times[1:], info.end_s)
    unbroken = following - times <= 1.5 * every_s
    return pd.DataFrame({"start_s": times, "end_s": np.where(unbroken, following, times + every_s)}, index=times)
