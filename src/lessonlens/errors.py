"""Errors that a user can act on. Each message is one line: the file, the cause and the way out."""


class LessonlensError(Exception):
    """The base of every error that is shown without a traceback."""


class UsageError(LessonlensError, ValueError):
    """An option or setting is wrong, whatever the input."""


class RecordingError(LessonlensError):
    """A video or photo cannot be analysed."""


class LessonError(LessonlensError):
    """A lesson folder cannot be read or written."""


class ModelError(LessonlensError):
    """A model cannot be downloaded or loaded."""


class DataError(LessonlensError):
    """Labelled data cannot be read, or is not enough to learn from."""


class ClusterError(LessonlensError):
    """A Ray cluster cannot be reached or started."""
