"""Release 0.1.0's side of `benchmarks.search`, which starts it with that release's packages on the path.

That release's own benchmark fills its database with the same texts. Then each line of words is answered
with the milliseconds and the number of hits.
"""

import sys
import time
from importlib import import_module
from pathlib import Path

from bingo.search import Query, search


def main(folder: Path, database: str, documents: int) -> None:
    project = import_module("benchmarks.search").project_in(folder, database, documents)
    for line in sys.stdin:
        start = time.perf_counter()
        total = search(project, Query(line)).total
        print((time.perf_counter() - start) * 1000, total, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
