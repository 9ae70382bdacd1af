"""When Python's collector runs in a crawl."""

import gc

_OBJECTS_A_COLLECTION = 150_000


def collect_seldom() -> None:
    gc.freeze()  # spares the collector all that the imports made
    gc.set_threshold(_OBJECTS_A_COLLECTION)


def collect() -> None:
    """Free closed connections, which Python collects ever less often. Cheapest while little is loaded."""
    gc.collect()
