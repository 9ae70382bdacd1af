"""Reading the replies of a batch: in a thread, or in further processes while the batch before is written."""

import pickle
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue

from bingo.crawl import memory
from bingo.crawl.visits import Visit, read

_MIN_AHEAD = 20  # a smaller batch is read at once, since the crawl needs its links to choose well
_COMMAND = [sys.executable, "-P", "-m", __name__]


class BatchReader:
    def __init__(self, processes: int = 0) -> None:
        self.ahead: Sequence[Visit] = ()  # being read
        self._parts: list[Future[list[Visit]]] = []
        self._processes = [ReaderProcess() for _ in range(processes)]
        self._free = SimpleQueue[ReaderProcess]()
        for process in self._processes:
            self._free.put(process)
        # Even without processes, a thread of their own saves the pages a fifth to a third of the time.
        self._threads = ThreadPoolExecutor(max(processes, 1), "reader")

    def read(self, batch: Sequence[Visit], *, may_keep: bool) -> list[Visit]:
        """All visits so far, read and in order. If it `may_keep` this batch, the next call returns it."""
        ready, started = self._parts, self._start(batch)
        if may_keep and self._processes and len(batch) >= _MIN_AHEAD:
            self.ahead, self._parts = batch, started
        else:
            self.ahead, self._parts, ready = (), [], ready + started
        return [visit for part in ready for visit in part.result()]

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.close()

    def _start(self, batch: Sequence[Visit]) -> list[Future[list[Visit]]]:
        if not self._processes or len(batch) < _MIN_AHEAD:
            return [self._threads.submit(_read_all, batch)]
        size = -(-len(batch) // len(self._processes))
        parts = (batch[start : start + size] for start in range(0, len(batch), size))
        return [self._threads.submit(self._read_elsewhere, part) for part in parts]

    def _read_elsewhere(self, visits: Sequence[Visit]) -> list[Visit]:
        process = self._free.get()
        try:
            return process.read(visits)
        except (OSError, EOFError, pickle.UnpicklingError):  # it was killed, as for want of memory
            return _read_all(visits)
        finally:
            self._free.put(process)


class ReaderProcess:
    """It ends when its input does, and so with this process, however that ends."""

    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, start_new_session=True)

    def read(self, visits: Sequence[Visit]) -> list[Visit]:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(pickle.dumps(visits))
        self._process.stdin.flush()
        return list(pickle.load(self._process.stdout))

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def _read_all(visits: Sequence[Visit]) -> list[Visit]:
    found = list(map(read, visits))
    for visit in found:
        _ = visit.document and visit.stored  # which keeps the language that it detects
    return found


def _serve() -> None:
    memory.collect_seldom()
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), open(1, "wb") as output:
        while True:
            output.write(pickle.dumps(_read_all(pickle.load(sys.stdin.buffer))))
            output.flush()


if __name__ == "__main__":
    _serve()
