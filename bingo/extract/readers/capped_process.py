"""A script that limits itself, has another script read standard input, and prints the result as JSON.

These scripts import nothing of bingo, so that they start quickly.
"""

import contextlib
import json
import resource
import runpy
import sys

_OUT_OF_MEMORY = 2


def main(script: str, most_seconds: int, most_memory: int, most_characters: int, most_links: int) -> None:
    limits = {resource.RLIMIT_CPU: most_seconds, resource.RLIMIT_AS: most_memory, resource.RLIMIT_CORE: 0}
    for kind, limit in limits.items():
        with contextlib.suppress(ValueError):  # a lower limit is in force, or the system has none
            resource.setrlimit(kind, (limit, limit))
    try:
        read = runpy.run_path(script)["read"]
        json.dump(read(sys.stdin.buffer.read(), most_characters, most_links), sys.stdout)
    except MemoryError:
        sys.exit(_OUT_OF_MEMORY)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
