"""HTML forms: what they hold, and whether they search or write."""

from portal_wrapping.forms.form import Control, Form, Option
from portal_wrapping.forms.purpose import FormVerdict, Purpose, judge
from portal_wrapping.forms.reading import read_forms

__all__ = ["Control", "Form", "FormVerdict", "Option", "Purpose", "judge", "read_forms"]
