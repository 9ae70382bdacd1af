"""Wrapper induction: from a site's pages, labelled or not, to a transducer that extracts its records.

After Chidlovskii, "Wrapping Web Information Providers by Transducer Induction".
"""

from portal_wrapping.wrappers.errors import WrapperError
from portal_wrapping.wrappers.induction import Method, induce
from portal_wrapping.wrappers.labels import Record, Sample
from portal_wrapping.wrappers.repairing import repair
from portal_wrapping.wrappers.unlabelled import induce_unlabelled
from portal_wrapping.wrappers.wrapper import Wrapper

__all__ = ["Method", "Record", "Sample", "Wrapper", "WrapperError", "induce", "induce_unlabelled", "repair"]
