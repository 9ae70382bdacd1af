"""Remembering what a request gave, so that its repetition does no work and counts no second time."""

import threading
import time
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """When it is full, the oldest value is forgotten."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, tuple[T, float]] = {}
        self.lock = threading.RLock()

    def get(self, key: Hashable) -> T | None:
        value, until = self._values.get(key, (None, 0.0))
        return value if time.monotonic() < until else None

    def put(self, key: Hashable, value: T, seconds: float) -> None:
        with self.lock:
            self._values.pop(key, None)
            self._values[key] = (value, time.monotonic() + seconds)
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]
