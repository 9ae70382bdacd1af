"""HTML forms: what they hold, and whether they search or write."""

from portal_wrapping.forms.form import Control, Form, Option
from portal_wrapping.forms.purpose import FormVerdict, Purpose, judge
from portal_wrapping.forms.reading import fingerprints, read_forms

__all__ = ["Control", "Form", "FormVerdict", "Option", "Purpose", "fingerprints", "judge", "read_forms"]
