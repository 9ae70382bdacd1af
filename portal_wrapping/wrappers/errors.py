"""The one exception of this package."""


class WrapperError(Exception):
    """Pages, labels or a stored wrapper cannot be used. The message says why."""
