"""Which crawled pages are on a topic, when anything from none to all of them may be.

Each share in `self_training.SHARES` is a hypothesis. The evidence for it is weighed as in a logistic
regression, and a page's probability is its mean over the hypotheses.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from classifiers.features import Floats, Mask
from classifiers.model import Interval, Quality
from classifiers.self_training import Labellings, Sample, self_train

# With self-training and without. Fitted on an encyclopedia, four manuals and short texts.
WEIGHTS = {
    "held-out examples": (0.6, 0.6),
    "negatives": (0.5, 0.5),
    "share": (-0.4, -0.5),
    "everything": (4.6, 0.1),
    "crowding": (-1.0, -1.3),
    "separation": (6.6, -3.7),
    "typicality at the cut": (3.8, 4.5),
    "its square": (-2.7, -4.1),
    "likeness at the cut": (0.7, 0.4),
    "likeness of the rest": (-2.7, -2.5),
}
_SOFTNESS = 0.5  # of a cut, in standard deviations
_OUTLIERS = 0.02  # the chance that a labelled page is on the wrong side of the right cut
_MAX_NEGATIVES = 5  # the weight of all negatives together, since they are no sample of the crawl
_MAX_RATIO = 1.5
_NOISE = 0.005  # in a mean cosine
_UNSEEN_ERROR = 0.06  # of a precision or recall, from pages on which all hypotheses are wrong
_DEVIATIONS = 1.65  # nine in ten true values lie within so many


@dataclass(frozen=True)
class ShareEstimate:
    posterior: Floats  # of each hypothesis
    members: Floats  # hypotheses x crawled pages: how surely each accepts a page

    @property
    def probabilities(self) -> Floats:
        return np.asarray(self.posterior @ self.members)

    def quality(self, filed: Mask) -> Quality | None:
        """What to expect if these of the crawled pages are filed."""
        if not filed.any():
            return None
        right = self.members @ filed
        return Quality(self._interval(right / filed.sum()), self._interval(right / self.members.sum(axis=1)))

    def _interval(self, values: Floats) -> Interval:
        mean = self.posterior @ values
        reach = _DEVIATIONS * np.sqrt(self.posterior @ (values - mean) ** 2 + _UNSEEN_ERROR**2)
        return Interval(*np.clip([mean, mean - reach, mean + reach], 0, 1).round(2).tolist())


def estimate(sample: Sample, rounds: int) -> ShareEstimate:
    hypotheses = Hypotheses(sample, self_train(sample, rounds))
    evidence = hypotheses.evidence()
    posterior = softmax(sum(weights[not rounds] * evidence[kind] for kind, weights in WEIGHTS.items()))
    return ShareEstimate(posterior, hypotheses.members)


class Hypotheses:
    """Arrays are shares x folds x texts, until the evidence has one value for each share."""

    def __init__(self, sample: Sample, labellings: Labellings) -> None:
        self._sample, self._sizes, self._folds = sample, labellings.sizes, labellings.folds
        self._is_all = labellings.sizes == sample.crawled
        crawled = labellings.scores[:, :, sample.unlabelled]
        self._accepted = crawled > labellings.cuts
        inside, outside = _mean(crawled, self._accepted), _mean(crawled, ~self._accepted)
        deviations = crawled - np.where(self._accepted, inside, outside)
        noise = np.sqrt((deviations**2).mean(axis=2, keepdims=True)) + 1e-6
        self._gap = (inside - outside).mean(axis=(1, 2))
        self._margins = (labellings.scores - labellings.cuts) / noise
        self._sureness = expit(self._margins / _SOFTNESS)
        self._sureness[self._is_all, :, : sample.unlabelled.stop] = 1
        self.members = self._sureness[:, :, sample.unlabelled].mean(axis=1)

    def evidence(self) -> dict[str, Floats]:
        typicality, has_rest = self._typicality_at_cut(), ~self._is_all
        likeness = self._sample.to_others[: self._sample.positives, self._sample.unlabelled].mean(axis=0)
        rejected = 1 - self._accepted.mean(axis=1)
        rest = rejected @ likeness / np.maximum(rejected.sum(axis=1), 1)
        return {
            "held-out examples": self._held_out_likelihood(),
            "negatives": self._negatives_likelihood(),
            "share": np.log(self._sizes / self._sample.crawled),
            "everything": self._is_all * 1.0,
            "crowding": self._crowding() * has_rest,
            "separation": self._gap * has_rest,
            "typicality at the cut": typicality,
            "its square": typicality**2,
            "likeness at the cut": np.minimum(self._over_general(self._at_cut(likeness)), _MAX_RATIO),
            "likeness of the rest": self._over_general(rest) * has_rest,
        }

    def _held_out_likelihood(self) -> Floats:
        """Examples are a sample of the topic, so the right set holds them, and is no larger than need be."""
        chances = _OUTLIERS + (1 - _OUTLIERS) * self._sureness
        own = chances[:, self._folds, np.arange(len(self._folds))]
        crawled = chances[:, :, self._sample.unlabelled].sum(axis=2)[:, self._folds]
        return np.asarray(np.log(own * (self._sample.crawled + 1) / (crawled + own)).sum(axis=1))

    def _negatives_likelihood(self) -> Floats:
        rejected = 1 - (1 - _OUTLIERS) * self._sureness[:, :, self._sample.outsiders].mean(axis=1)
        return np.asarray(np.log(rejected).sum(axis=1) * min(_MAX_NEGATIVES / max(rejected.shape[1], 1), 1))

    def _crowding(self) -> Floats:
        """How many pages lie near the cut, against its smaller side. A true border lies in a sparse place."""
        near = np.exp(-(self._margins[:, :, self._sample.unlabelled] ** 2) / 2).sum(axis=2).mean(axis=1)
        smaller = np.maximum(np.minimum(self._sizes, self._sample.crawled - self._sizes), 1)
        return np.asarray(np.log(near / smaller + 0.05))

    def _typicality_at_cut(self) -> Floats:
        """How like the examples a page at the share's rank is, where 1 is their likeness to each other."""
        sample, count = self._sample, self._sample.examples
        if count < 2:
            return np.zeros(len(self._sizes))
        likeness = sample.to_others[:count].mean(axis=0)
        typical = (likeness[:count] * count / (count - 1) - sample.generality[:count]).mean()
        at_cut = self._at_cut((likeness - sample.generality)[sample.unlabelled])
        return np.clip(at_cut / max(typical, 1e-3), 0, _MAX_RATIO)

    def _at_cut(self, values: Floats) -> Floats:
        """The value at each share's rank. The lowest twentieth may be any site's odd pages."""
        return np.asarray(-np.sort(-values)[np.minimum(self._sizes - 1, int(0.95 * len(values)))])

    def _over_general(self, likeness: Floats) -> Floats:
        """The log ratio of a likeness to the examples, over that of general text."""
        general = self._sample.generality[: self._sample.positives].mean()
        return np.asarray(np.log((np.maximum(likeness, 0) + _NOISE) / (max(general, 0) + _NOISE)))


def _mean(values: Floats, where: Mask) -> Floats:
    return np.asarray((values * where).sum(axis=2) / np.maximum(where.sum(axis=2), 1))[:, :, None]
