import pytest

from support.browser import Browser
from support.web_page import PAGE, WebPage
from support.whyload import STATIC_WHYLOAD, WHYLOAD

# The page has no sanitizers, so a run under them would only repeat these.
collect_ignore_glob = ["test_*.py"] if WHYLOAD != STATIC_WHYLOAD else []


@pytest.fixture(scope="session")
def tab(tmp_path_factory):
    if not PAGE.exists():
        pytest.skip("needs the page: make web")
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    browser.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    yield WebPage(browser)
    browser.close()


@pytest.fixture
def page(tab):
    """Opened from disk. No test may make it throw."""
    tab.open(PAGE.as_uri())
    yield tab
    assert tab.events("Runtime.exceptionThrown") == []
