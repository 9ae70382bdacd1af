"""Waiting for what another thread or process does."""

import time


def wait_for(condition, seconds=120):
    """The condition's first true value. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"it did not happen within {seconds} seconds"
        time.sleep(0.1)
    return found
