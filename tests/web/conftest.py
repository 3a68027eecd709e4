import pytest

from support.browser import Browser
from support.web_page import PAGE, WebPage
from support.whyload import STATIC_WHYLOAD, WHYLOAD

# The page has no sanitizers, so a run under them would only repeat these.
collect_ignore_glob = ["test_*.py"] if WHYLOAD != STATIC_WHYLOAD else []


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not PAGE.exists():
        pytest.skip("needs the page: make web")
    started = Browser(tmp_path_factory.mktemp("chromium"))
    started.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    yield started
    started.close()


@pytest.fixture
def page(browser):
    """Opened from disk. No test may make it throw."""
    opened = WebPage(browser, PAGE.as_uri())
    yield opened
    thrown = opened.events("Runtime.exceptionThrown")
    opened.close()
    assert thrown == []
