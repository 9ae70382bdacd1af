"""Wrapper induction: from a site's pages, labelled or not, to a transducer that extracts its records.

After Chidlovskii, "Wrapping Web Information Providers by Transducer Induction". Pages are first marked, by
locating the labelled values or by discovering records. Three things are learned from the marked pages: the
transducer, a shape that groups its marks into records, and a profile that detects changes to the site.
"""

from portal_wrapping.wrappers.errors import WrapperError
from portal_wrapping.wrappers.evaluation import Evaluation, evaluate, next_to_label
from portal_wrapping.wrappers.induction import Method, induce
from portal_wrapping.wrappers.labels import Record, Sample
from portal_wrapping.wrappers.remarks import review, unlearned
from portal_wrapping.wrappers.repairing import repair
from portal_wrapping.wrappers.revision import revise
from portal_wrapping.wrappers.unlabelled.induction import induce_unlabelled
from portal_wrapping.wrappers.wrapper import Wrapper

__all__ = [
    "Evaluation",
    "Method",
    "Record",
    "Sample",
    "Wrapper",
    "WrapperError",
    "evaluate",
    "induce",
    "induce_unlabelled",
    "next_to_label",
    "repair",
    "review",
    "revise",
    "unlearned",
]
