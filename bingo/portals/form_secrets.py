"""Keys and tokens in a form's hidden fields or a script's request. They go only to the portal."""

import re
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import quote_plus

from bingo.model.http import Reply
from bingo.model.redaction import is_secret_field, replace_all, replacements, secrets_in, spellings
from portal_wrapping.endpoints.calls import Call
from portal_wrapping.forms import Form
from portal_wrapping.service import Service, Type
from portal_wrapping.submission import Submission

_LONGEST_IN_A_URL = 2000


class FormSecrets:
    def __init__(self, service: Service, submission: Submission | Call, forms: Iterable[Form] = ()) -> None:
        """Those of the stored form, of a request, and of the `forms` in its answer."""
        constants = [each for each in service.parameters if each.type is Type.CONSTANT]
        hidden = {field for each in constants for field in each.fields}
        pairs = [pair for each in constants for pair in each.default]
        if isinstance(submission, Call):
            pairs += submission.arguments
        else:
            pairs += [pair for pair in submission.fields or () if pair[0] in hidden]
        pairs += [
            (one.name, one.values[0])
            for form in forms
            for one in form.controls
            if one.name in hidden and one.values
        ]
        self._pairs = {*(pair for pair in pairs if is_secret_field(*pair)), *secrets_in(service.page)}
        self.replacements = replacements(self._pairs)

    def redact(self, text: str) -> str:
        return replace_all(text.encode(errors="replace"), self.replacements).decode()

    def remove_from(self, reply: Reply) -> Reply:
        """Links lose the whole parameter, so that a record's URL is the one that a stranger would use."""
        url, body = (self._remove(data) for data in (reply.url.encode(), reply.body))
        return replace(reply, url=url.decode(), body=body)

    def remove_from_text(self, text: str) -> str:
        return self._remove(text.encode(errors="replace")).decode()

    def _remove(self, data: bytes) -> bytes:
        for name, value in (pair for pair in self._pairs if len(pair[1]) < _LONGEST_IN_A_URL):
            names, values = (
                "|".join(map(re.escape, each)) for each in ({name, quote_plus(name)}, spellings(value))
            )
            pair = f"(?:{names})=(?:{values})(?![\\w%-])"
            data = re.sub(
                f"(?<=[?]){pair}&(?:amp;)?|[?]{pair}(?!&)|&(?:amp;)?{pair}".encode(errors="replace"),
                b"",
                data,
            )
        return replace_all(data, self.replacements)
