"""HTML forms: what they hold, and whether they search or write."""

from portal_wrapping.forms.form import Control, Form, Option
from portal_wrapping.forms.purpose import Purpose, Verdict, judge
from portal_wrapping.forms.reading import fingerprints, read_forms

__all__ = ["Control", "Form", "Option", "Purpose", "Verdict", "fingerprints", "judge", "read_forms"]
