"""The web page as a user handles it, and what the binary says of the same input."""

from pathlib import Path
from typing import Any

from support.browser import Tab
from support.whyload import WHYLOAD, whyload

PAGE = WHYLOAD.parent / "web/index.html"
NO_GL = "ImportError: libGL.so.1: cannot open shared object file: No such file or directory\n"

READ_DIAGNOSIS = """() => {
    const all = (root, selector) => Array.from(root.querySelectorAll(selector));
    const text = (root, selector) => root.querySelector(selector).textContent;
    const labelled = (term) => term.textContent + (term.firstElementChild ? ": " : " ") + term.nextSibling.textContent;
    return {
        verdict: document.querySelector("#explain-status").classList[1],
        findings: all(document, ".finding").map((card) => ({
            id: text(card, ".id"),
            severity: text(card, ".severity"),
            title: text(card, "h3"),
            evidence: all(card, "dt").map(labelled),
            fixes: all(card, ".fixes li").map((fix) => [text(fix, "p"), all(fix, ".command code").map((c) => c.textContent)]),
        })),
        unknowns: all(document, ".card.unknown").map((card) => [text(card, "h3"), all(card, "code").map((c) => c.textContent)]),
        marked: all(document, ".line[data-mark]").map((line) => Number(line.dataset.number)),
    };
}"""  # noqa: E501


class WebPage(Tab):
    def open(self, address: str) -> None:
        super().open(address)
        self.wait_for("document.querySelector('#gpus option')")

    def settle(self) -> None:
        self.wait_for("!document.querySelector('[aria-busy=true]')")

    def paste(self, text: str) -> None:
        """Through the browser's clipboard, over all that the box holds."""
        self.run("(text) => navigator.clipboard.writeText(text)", text)
        self.focus("#log")
        self.press("a", "selectAll")
        self.press("v", "paste")
        self.settle()

    def read_file(self, path: Path) -> None:
        self.choose("#file", path)
        self.settle()

    def fill(self, form: str, fields: dict[str, str]) -> None:
        for name, value in fields.items():
            (self.select if name == "os" else self.type)(f"#{form}-form [name={name}]", value)
        self.settle()

    def show_match(self) -> None:
        self.click("#to-match")
        self.wait_for("document.querySelector('#match-status').textContent")

    def clipboard(self) -> str:
        self.wait_for("document.querySelector('#notice').textContent === 'Copied'")
        text: str = self.run("() => navigator.clipboard.readText()")
        return text

    def status(self) -> str:
        return self.texts("#explain-status")[0]

    def diagnosis(self) -> dict[str, Any]:
        shown: dict[str, Any] = self.run(READ_DIAGNOSIS)
        return shown


def as_shown(report: dict[str, Any]) -> dict[str, Any]:
    """The binary's JSON in the form of WebPage.diagnosis."""
    findings = [
        {key: each[key] for key in ("id", "severity", "title")}
        | {
            "evidence": [line["text"] for line in each["evidence"]]
            + [f"may be {', '.join(each['candidates'])}"] * bool(each["candidates"]),
            "fixes": [
                [fix["summary"].replace("`", "") + " (needs root)" * fix["needs_root"], fix["commands"]]
                for fix in each["fixes"]
            ],
        }
        for each in report["findings"]
    ]
    return {
        "verdict": report["verdict"],
        "findings": findings,
        "unknowns": [[each["what"], [each["command"]] if each["command"] else []] for each in report["unknowns"]],
        "marked": sorted({line["line"] for each in report["findings"] for line in each["evidence"] if line["line"]}),
    }


def binary_diagnosis(path: Path, *options: str) -> dict[str, Any]:
    return as_shown(whyload("explain", path, *options).raw)
