import contextlib

import pytest

from tests.browser import chromium, serving


@pytest.fixture(scope="module")
def start_site():
    """Starts `bingo serve` in a project's folder until the module ends, and gives its address."""
    with contextlib.ExitStack() as stack:
        yield lambda folder, **variables: stack.enter_context(serving(folder, **variables))


@pytest.fixture(scope="module")
def browser():
    """Not session-scoped: Playwright keeps an event loop running, which would break other modules' tests."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A fresh tab. A dialog or an uncaught error in it fails the test."""
    errors = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.set_default_timeout(30_000)
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        yield tab
    assert errors == []
