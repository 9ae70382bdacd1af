"""Tables that grow as a crawl goes on."""

from array import array
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from classifiers.features import Floats, Indices

_SMOOTHING = 1.5


class Numbering(dict[Hashable, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = number = len(self)
        return number

    def numbers(self, keys: Iterable[Hashable]) -> Indices:
        return np.fromiter(map(self.__getitem__, keys), np.int32)


class Membership:
    """Pairs of a group and a member, by their numbers."""

    def __init__(self) -> None:
        self._groups, self._members = array("i"), array("i")

    def __len__(self) -> int:
        return len(self._groups)

    def add(self, group: int, member: int) -> None:
        self._groups.append(group)
        self._members.append(member)

    def extend(self, groups: Iterable[int], members: Iterable[int]) -> None:
        self._groups.extend(groups)
        self._members.extend(members)

    def add_all(self, groups: Iterable[int], member: int) -> None:
        self._groups.extend(groups)
        self._members.extend([member] * (len(self._groups) - len(self._members)))

    def matrix(self, groups: int, members: int) -> sparse.coo_array:
        pairs = (np.array(self._groups, np.int32), np.array(self._members, np.int32))
        return sparse.coo_array((np.ones(len(self), np.float32), pairs), shape=(groups, members))


def padded(table: NDArray[Any], rows: int) -> NDArray[Any]:
    """The table, padded with zeros to `rows` rows."""
    missing = rows - len(table)
    return np.concatenate([table, np.zeros((missing, *table.shape[1:]), table.dtype)]) if missing else table


def total(matrix: sparse.coo_array, values: Floats) -> Floats:
    """For each row of the matrix, the sum of the values of its columns."""
    return np.asarray(matrix @ values).reshape(matrix.shape[0], values.shape[1])


def mean(matrix: sparse.coo_array, values: Floats) -> Floats:
    sizes = np.bincount(matrix.row, minlength=matrix.shape[0])
    return total(matrix, values) / np.maximum(sizes, 1).astype(np.float32)[:, None]


def smoothed(matrix: sparse.coo_array, values: Floats, known: Floats) -> Floats:
    """For each row, the mean value of its known columns. It stays near 0 while those are few."""
    return total(matrix, values) / (total(matrix, known) + _SMOOTHING)


def peak(matrix: sparse.coo_array, values: Floats) -> Floats:
    """The 4-norm: close to the highest of the values, and a little more where several are high."""
    return np.sqrt(np.sqrt(total(matrix, np.square(np.square(np.maximum(values, 0))))))
