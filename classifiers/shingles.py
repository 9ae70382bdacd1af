"""How much two texts resemble each other, by their runs of three words (Broder's shingles)."""

import zlib

import numpy as np
from numpy.typing import NDArray

Shingles = NDArray[np.uint64]

_MAX_CHARACTERS = 10_000
_BANDS, _ROWS = 6, 3  # texts that share 80% of their shingles share a band in 99 cases of 100
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
_EDGES = np.arange(_BANDS * _ROWS, dtype=np.uint64) * np.uint64(2**64 // (_BANDS * _ROWS))


def shingles(text: str) -> Shingles:
    """The sorted, distinct hashes of a text's shingles. They are the same in every process."""
    words = np.fromiter(map(zlib.crc32, text[:_MAX_CHARACTERS].encode(errors="replace").split()), np.uint64)
    mixed = words[:-2] * _MIXERS[0] + words[1:-1] * _MIXERS[1] + words[2:] * _MIXERS[2]
    mixed.sort()
    return np.concatenate([mixed[:1], mixed[1:][mixed[1:] != mixed[:-1]]])


def resemblance(one: Shingles, other: Shingles) -> float:
    shared = len(np.intersect1d(one, other, assume_unique=True))
    return shared / max(len(one) + len(other) - shared, 1)


def fingerprints(hashes: Shingles) -> list[int]:
    """MinHash bands: similar texts share a key. Each combines the lowest hashes of three subranges."""
    least = hashes[np.searchsorted(hashes, _EDGES) % len(hashes)].reshape(_BANDS, _ROWS)
    return list((least * _MIXERS).sum(axis=1).view(np.int64).tolist())
