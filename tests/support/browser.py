"""Headless Chromium, driven by the DevTools protocol over a pipe."""

import base64
import itertools
import json
import os
import select
import subprocess
from pathlib import Path
from typing import Any

from support.needs import need_tool

Json = dict[str, Any]
PATIENCE_SECONDS = 120
# The browser's own services stay off, and no name resolves: it reaches only a test's server on the loopback address.
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",
    "--no-first-run",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-crash-reporter",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
KEY_CODES = {"Tab": 9, "Enter": 13}


class Browser:
    def __init__(self, profile: Path) -> None:
        command = [need_tool("chromium", "chromium"), *FLAGS, f"--user-data-dir={profile}"]
        # It reads from descriptor 3 and writes to 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"HOME": str(profile)},
        )
        self.numbers = itertools.count(1)
        self.unread = b""
        self.events: list[Json] = []

    def close(self) -> None:
        self.process.communicate(b'{"id": 0, "method": "Browser.close"}\0', PATIENCE_SECONDS)

    def receive(self) -> Json:
        assert self.process.stdout
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0], "Chromium does not answer"
            piece = os.read(self.process.stdout.fileno(), 1 << 20)
            assert piece, "Chromium has ended"
            self.unread += piece
        text, _, self.unread = self.unread.partition(b"\0")
        message: Json = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, session: str | None = None, **params: object) -> Json:
        assert self.process.stdin
        request = {"id": next(self.numbers), "method": method, "params": params}
        self.process.stdin.write(json.dumps(request | ({"sessionId": session} if session else {})).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != request["id"]:
            pass
        assert "result" in message, (method, message)
        result: Json = message["result"]
        return result


class Tab:
    """A browser has only one, so all events are its own."""

    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        target = browser.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = browser.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def call(self, method: str, **params: object) -> Json:
        return self.browser.call(method, self.session, **params)

    def events(self, method: str) -> list[Json]:
        return [each["params"] for each in self.browser.events if each["method"] == method]

    def open(self, address: str) -> None:
        """Afresh, in a small window, which is quick to paint."""
        self.resize(640, 400)
        self.prefer("light")
        self.browser.events.clear()
        self.call("Page.navigate", url=address)
        while not self.events("Page.loadEventFired"):
            self.browser.receive()

    def run(self, function: str, *arguments: object) -> Any:
        """Calls a JavaScript function in the page, and waits for its result."""
        expression = f"({function})(...{json.dumps(arguments)})"
        done = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True, userGesture=True
        )
        assert "exceptionDetails" not in done, done["exceptionDetails"]
        return done["result"].get("value")

    def wait_for(self, condition: str) -> None:
        """It is tested again whenever the document changes."""
        script = """() => new Promise((go) => {
            const test = () => { if (CONDITION) { observer.disconnect(); go(); } };
            const observer = new MutationObserver(test);
            observer.observe(document, {subtree: true, childList: true, attributes: true});
            test();
        })"""
        self.run(script.replace("CONDITION", condition))

    def texts(self, selector: str) -> list[str]:
        script = "(selector) => Array.from(document.querySelectorAll(selector), (each) => each.textContent)"
        found: list[str] = self.run(script, selector)
        return found

    def focus(self, selector: str) -> None:
        self.run("(selector) => document.querySelector(selector).focus()", selector)

    def click(self, selector: str) -> None:
        self.run("(selector) => document.querySelector(selector).click()", selector)

    def type(self, selector: str, text: str) -> None:
        """In place of what the field holds."""
        self.focus(selector)
        self.press("a", "selectAll")
        if text:
            self.call("Input.insertText", text=text)
        else:
            self.press("Delete", "deleteBackward")

    def select(self, selector: str, value: str) -> None:
        script = """(selector, value) => {
            const list = document.querySelector(selector);
            list.value = value;
            list.dispatchEvent(new Event("input", {bubbles: true}));
        }"""
        self.run(script, selector, value)

    def press(self, key: str, *commands: str) -> None:
        """With the editing commands, such as "paste", that a system would make of it."""
        code = KEY_CODES.get(key, 0)
        text = "\r" if key == "Enter" else ""
        self.call(
            "Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text, commands=commands
        )
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def choose(self, selector: str, path: Path) -> None:
        field = self.call("Runtime.evaluate", expression=f"document.querySelector({json.dumps(selector)})")
        self.call("DOM.setFileInputFiles", objectId=field["result"]["objectId"], files=[str(path)])

    def drop(self, *paths: Path) -> None:
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            self.call("Input.dispatchDragEvent", type=step, x=300, y=100, data=data)

    def resize(self, width: int, height: int, is_phone: bool = False) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=is_phone
        )

    def prefer(self, scheme: str) -> None:
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
