"""The log does not leave the page, and its text stays text."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.web_page import NO_GL, PAGE, binary_diagnosis


@pytest.fixture
def server():
    """A static host of the page, which notes each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host.paths.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(PAGE.read_bytes() if self.path == "/" else b"")

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as host:
        host.paths = []
        host.address = f"http://127.0.0.1:{host.server_port}/"
        threading.Thread(target=host.serve_forever, args=[0.02]).start()
        yield host
        host.shutdown()


@pytest.fixture(params=["disk", "host"])
def opened(request, tab, server):
    tab.open(server.address if request.param == "host" else PAGE.as_uri())
    server.paths[:] = [path for path in server.paths if path != "/"]
    return tab


def requests(page):
    addresses = [each["request"]["url"] for each in page.events("Network.requestWillBeSent")]
    return [address for address in addresses[1:] if not address.startswith(("blob:", "data:"))]


def test_using_it_makes_no_request_and_stores_nothing(opened, server, tmp_path):
    (tmp_path / "log").write_text(NO_GL)
    opened.paste(NO_GL)
    assert opened.diagnosis() == binary_diagnosis(tmp_path / "log")
    opened.read_file(tmp_path / "log")
    opened.show_match()
    opened.fill("match", {"driver": "535"})
    opened.press("Enter")
    assert opened.texts(".releases h3")
    assert (requests(opened), server.paths, opened.events("Log.entryAdded")) == ([], [], [])
    assert opened.run("() => [localStorage.length, sessionStorage.length, location.search]") == [0, 0, ""]


TRY_TO_REACH = """async (address) => {
    const refused = new Set();
    document.onsecuritypolicyviolation = (event) => refused.add(event.effectiveDirective);
    const add = (tag, members) => document.body.appendChild(Object.assign(document.createElement(tag), members));
    await fetch(address + "fetch", {mode: "no-cors"}).catch(() => {});
    add("img", {src: address + "image"});
    add("iframe", {src: address + "frame"});
    add("link", {rel: "stylesheet", href: address + "style"});
    add("script", {src: address + "script"});
    add("script", {text: "window.hasRun = true"});
    const code = `fetch("${address}worker", {mode: "no-cors"}).then(() => "sent", () => "refused").then(postMessage)`;
    const worker = new Worker(URL.createObjectURL(new Blob([code])));
    const fromWorker = await new Promise((go) => { worker.onmessage = (event) => go(event.data); });
    add("form", {action: address + "form"}).submit();
    while (!refused.has("form-action")) await new Promise((go) => setTimeout(go, 2));
    return [[...refused].sort(), fromWorker, Boolean(window.hasRun)];
}"""


def test_the_policy_refuses_a_request_even_if_a_script_tried(opened, server):
    directives = ["connect-src", "form-action", "frame-src", "img-src", "script-src-elem", "style-src-elem"]
    assert opened.run(TRY_TO_REACH, server.address) == [directives, "refused", False]
    assert server.paths == []


def test_markup_in_a_log_or_a_name_stays_text(page, tmp_path):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script></textarea>&amp;"
    text = (
        f"{markup} {NO_GL}./<b>app: error while loading shared libraries: lib<i>.so.1: cannot open shared object file\n"
    )
    path = tmp_path / "<u onclick=alert(3)>.log"
    path.write_text(text)
    for enter in (lambda: page.paste(text), lambda: page.read_file(path)):
        enter()
        assert page.texts(".line")[:2] == text.splitlines()
        assert page.diagnosis() == binary_diagnosis(path)
        assert page.texts("main :is(img, script, i, u), #lines b") == []
    assert page.texts("#log-name") == [f"{path.name}, 1 kB"]
    page.fill("explain", {"driver": markup})
    assert (markup in page.status(), page.texts("main :is(img, script)")) == (True, [])
    assert page.events("Log.entryAdded") == []


def test_controls_cannot_hide_or_reorder_a_line(page, tmp_path):
    (tmp_path / "log").write_text(f"\x1b[31mred\x1b[0m \u202eabc\x08\n\u202e{NO_GL}")
    page.read_file(tmp_path / "log")
    assert page.texts(".line")[0] == "red \ufffdabc\ufffd"
    assert page.texts(".id") == ["library-missing"]
    assert "\u202e" not in page.texts("main")[0]
