"""Release 0.1.0's side of `benchmarks.search`, which starts it with that release's packages on the path.

It answers each line of words with the milliseconds and the number of hits. It reads the same database as the
present code, since the tables and tokens that it knows have not changed.
"""

import sys
import time
from importlib import import_module
from pathlib import Path

from bingo.project import Project
from bingo.search import Query, search


def main() -> None:
    vars(import_module("bingo.store.upgrading"))["_is_current"] = lambda *_: True
    project = Project(Path(sys.argv[1]))
    for line in sys.stdin:
        start = time.perf_counter()
        total = search(project, Query(line)).total
        print((time.perf_counter() - start) * 1000, total, flush=True)


if __name__ == "__main__":
    main()
