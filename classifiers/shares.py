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
    "held-out examples": (0.5, 0.5),
    "negatives": (0.3, 0.2),
    "share": (0.4, 0.8),
    "share, from a lone example": (-1.5, -0.3),
    "everything": (3.4, -0.5),
    "nothing": (5.8, 4.6),
    "crowding": (-1.2, -1.4),
    "separation": (5.2, 0.7),
    "typicality at the cut": (2.8, 3.1),
    "its square": (-1.3, -1.9),
    "likeness at the cut": (0.6, 1.1),
    "typicality of the rest": (-2.7, -3.3),
    "examples apart": (-1.8, 0.7),
    "unlike the examples": (3.9, 3.4),
    "likeness of the rest": (-2.0, -2.2),
}
_SOFTNESS = 0.5  # of a cut, in standard deviations
_OUTLIERS = 0.02  # the chance that a labelled page is on the wrong side of the right cut
_USUAL_EXAMPLES = 10  # further ones are mostly corrections, and so were crawled pages too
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
        return Quality(
            self._interval(right / filed.sum()),
            self._interval(right / np.maximum(self.members.sum(axis=1), 1e-6)),
        )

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
        self._sample, self._folds = sample, labellings.folds
        crawled = labellings.scores[:, :, sample.unlabelled]
        self._accepted = crawled > labellings.cuts
        self._sizes = self._accepted.sum(axis=2).mean(axis=1).round().astype(int)
        self._is_all, self._is_none = self._sizes == sample.crawled, self._sizes == 0
        inside, outside = _mean(crawled, self._accepted), _mean(crawled, ~self._accepted)
        deviations = crawled - np.where(self._accepted, inside, outside)
        noise = np.sqrt((deviations**2).mean(axis=2, keepdims=True)) + 1e-6
        self._gap = (inside - outside).mean(axis=(1, 2))
        self._margins = (labellings.scores - labellings.cuts) / noise
        self._sureness = expit(self._margins / _SOFTNESS)
        self._sureness[self._is_all, :, : sample.unlabelled.stop] = 1
        self._sureness[self._is_none] = self._margins[self._is_none] > 0
        self.members = self._sureness[:, :, sample.unlabelled].mean(axis=1)

    def evidence(self) -> dict[str, Floats]:
        sample, has_some, has_rest = self._sample, ~self._is_none, ~self._is_all
        likeness = sample.to_others[: sample.positives, sample.unlabelled].mean(axis=0)
        typicality, accepted = self._typicality(), self._accepted.mean(axis=1)
        share = (self._sizes + 1) / (sample.crawled + 1)
        at_cut = np.clip(self._at_cut(typicality), 0, _MAX_RATIO) * has_some
        return {
            "held-out examples": self._held_out_likelihood(),
            "negatives": self._negatives_likelihood(),
            "share": np.log(share),
            "share, from a lone example": share * (sample.examples < 2),
            "everything": self._is_all * 1.0,
            "nothing": self._is_none * 1.0,
            "crowding": self._crowding() * has_some * has_rest,
            "separation": self._gap * has_some * has_rest,
            "typicality at the cut": at_cut,
            "its square": at_cut**2,
            "typicality of the rest": np.clip(_among(1 - accepted, typicality), 0, _MAX_RATIO),
            "likeness at the cut": np.minimum(self._over_general(self._at_cut(likeness)), _MAX_RATIO)
            * has_some,
            "likeness of the rest": np.minimum(self._over_general(_among(1 - accepted, likeness)), 1)
            * has_rest,
            "unlike the examples": np.minimum(self._over_general(_among(accepted, likeness)) - 0.5, 0)
            * has_some,
            "examples apart": self._examples_apart(accepted) ** 2,
        }

    def _held_out_likelihood(self) -> Floats:
        """Examples are a sample of the topic, so the right set holds them, and is no larger than need be."""
        chances = _OUTLIERS + (1 - _OUTLIERS) * self._sureness
        own = chances[:, self._folds, np.arange(len(self._folds))]
        crawled = chances[:, :, self._sample.unlabelled].sum(axis=2)[:, self._folds]
        drawn = max(len(self._folds) - _USUAL_EXAMPLES, 0) / 2  # from the same set, before an average one
        ratios = own * (self._sample.crawled + drawn + 1) / (crawled + drawn + own)
        return np.asarray(np.log(ratios).sum(axis=1))

    def _negatives_likelihood(self) -> Floats:
        rejected = 1 - (1 - _OUTLIERS) * self._sureness[:, :, self._sample.outsiders].mean(axis=1)
        return np.asarray(np.log(rejected).sum(axis=1) * min(_MAX_NEGATIVES / max(rejected.shape[1], 1), 1))

    def _crowding(self) -> Floats:
        """How many pages lie near the cut, against its smaller side. A true border lies in a sparse place."""
        near = np.exp(-(self._margins[:, :, self._sample.unlabelled] ** 2) / 2).sum(axis=2).mean(axis=1)
        smaller = np.maximum(np.minimum(self._sizes, self._sample.crawled - self._sizes), 1)
        return np.asarray(np.log(near / smaller + 0.05))

    def _typicality(self) -> Floats:
        """How like the examples each page is, from 0 for general text to 1 for an example."""
        sample, count = self._sample, self._sample.examples
        if count < 2:
            return np.zeros(sample.crawled)
        likeness = sample.to_others[:count].mean(axis=0)
        typical = (likeness[:count] * count / (count - 1) - sample.generality[:count]).mean()
        return np.asarray((likeness - sample.generality)[sample.unlabelled] / max(typical, 1e-3))

    def _examples_apart(self, accepted: Floats) -> Floats:
        """How much more like each other the accepted pages are than like the examples, as a log ratio."""
        sample, pages, sizes = self._sample, self._sample.unlabelled, self._sizes
        if not sample.examples:
            return np.zeros(len(sizes))
        mutual = (accepted @ sample.to_others[pages, pages] * accepted).sum(axis=1) / np.maximum(
            sizes * (sizes - 1), 1
        )
        to_examples = _among(accepted, sample.to_others[: sample.examples, pages].mean(axis=0))
        return np.asarray(np.maximum(np.log((mutual + _NOISE) / (to_examples + _NOISE)), 0))

    def _at_cut(self, values: Floats) -> Floats:
        """The value at each share's rank. The lowest twentieth may be any site's odd pages."""
        return np.asarray(-np.sort(-values)[np.clip(self._sizes - 1, 0, int(0.95 * len(values)))])

    def _over_general(self, likeness: Floats) -> Floats:
        """The log ratio of a likeness to the examples, over that of general text."""
        general = self._sample.generality[: self._sample.positives].mean()
        return np.asarray(np.log((np.maximum(likeness, 0) + _NOISE) / (max(general, 0) + _NOISE)))


def _among(members: Floats, values: Floats) -> Floats:
    """For each share, the mean value of its members."""
    return np.asarray(members @ values / np.maximum(members.sum(axis=1), 1))


def _mean(values: Floats, where: Mask) -> Floats:
    return np.asarray((values * where).sum(axis=2) / np.maximum(where.sum(axis=2), 1))[:, :, None]
