"""Training sets of generated texts."""

import random
from dataclasses import replace
from itertools import count

from classifiers.archetypes import ArchetypeOptions
from classifiers.retraining import retrain
from classifiers.terms import Analyzer
from classifiers.training_set import TopicExamples, TrainingSet
from classifiers.tree import TopicTree
from tests.webs import COMMON, prose

ENGLISH = Analyzer("english")


def bags(subject, number, seed=0):
    dice = random.Random(f"{subject}{seed}")
    return [ENGLISH.bag("", prose(dice, *subject.split("+"))) for _ in range(number)]


def training_set(examples, crawled=(), hierarchies=()):
    """`examples` has bags by topic. Crawled bags get the keys from 1000 on."""
    keys, texts, by_topic = count(1), dict(enumerate(crawled, 1000)), {}
    for topic, given in examples.items():
        own = {next(keys): bag for bag in given}
        texts |= own
        by_topic[topic] = TopicExamples(list(own))
    crawled_keys = list(range(1000, 1000 + len(crawled)))
    return TrainingSet(ENGLISH, TopicTree(examples, hierarchies), texts, by_topic, crawled_keys)


def train(training_set, classifier):
    return retrain(training_set, classifier, ArchetypeOptions()).model


def with_background(plain):
    """General text, as WordNet gives it in English."""
    dice = random.Random(0)
    return replace(
        plain, background=[ENGLISH.bag("", " ".join(dice.choices(COMMON, k=30))) for _ in range(100)]
    )
