"""The binary's report. All its text comes from the binary, which has masked the secrets in it."""

import html
from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Sequence

COLOURS = {"error": "#d1242f", "broken": "#d1242f", "warning": "#bf8700", "unknown": "#bf8700", "ok": "#1a7f37"}
# The classes keep MathJax from setting the text between two dollar signs as a formula.
FRAME = '<div class="whyload tex2jax_ignore mathjax_ignore" style="text-align:left">{}</div>'
BLOCK = '<div style="border-left:4px solid {};padding:2px 12px;margin:8px 0">{}</div>'
LINES = '<pre style="white-space:pre-wrap;overflow-wrap:anywhere;margin:4px 0;{}">{}</pre>'
COMMAND_STYLE = "padding:6px 8px;background:rgba(128,128,128,.15);user-select:all"


class Evidence(NamedTuple):
    text: str
    file: Optional[str]
    line: Optional[int]


class Fix(NamedTuple):
    summary: str
    commands: List[str]
    needs_root: bool


class Unknown(NamedTuple):
    what: str
    command: str


class Finding(NamedTuple):
    id: str
    severity: str
    title: str
    targets: List[str]
    libraries: List[str]
    basis: str
    candidates: List[str]
    evidence: List[Evidence]
    fixes: List[Fix]
    repair: Optional[Fix]


def _known(fields: Iterable[str], raw: Dict[str, Any]) -> Dict[str, Any]:
    return {name: raw[name] for name in fields}


def _finding(raw: Dict[str, Any]) -> Finding:
    return Finding(**_known(Finding._fields, raw))._replace(
        evidence=[Evidence(**_known(Evidence._fields, each)) for each in raw["evidence"]],
        fixes=[Fix(**_known(Fix._fields, each)) for each in raw["fixes"]],
        repair=Fix(**_known(Fix._fields, raw["repair"])) if raw["repair"] else None,
    )


def _escaped(text: str) -> str:
    """A file name's stray bytes would make the notebook's message invalid."""
    return html.escape(text.encode("utf-8", "backslashreplace").decode("utf-8"))


def _sentence(label: str, text: str) -> str:
    return f'<div style="margin:4px 0"><b>{_escaped(label)}</b> {_escaped(text)}</div>'


def _lines(lines: Iterable[str], style: str = "") -> str:
    text = "\n".join(lines)
    return LINES.format(style, _escaped(text)) if text else ""


def _block(kind: str, parts: Iterable[str]) -> str:
    return BLOCK.format(COLOURS.get(kind, "#888"), "".join(parts))


def _finding_html(finding: Finding) -> str:
    parts = [_sentence(f"{finding.severity}[{finding.id}]:", finding.title)]
    parts.append(_lines(each.text for each in finding.evidence))
    if finding.candidates:
        parts.append(_sentence("may be", ", ".join(finding.candidates)))
    label = "next" if finding.severity == "note" else "fix"
    fixes = list(finding.fixes)
    if finding.repair:  # as in the text, an offer to run the installer follows the installer's own command
        installs = any("--install" in command.split() for command in finding.repair.commands)
        fixes.insert(len(fixes) if installs else 0, finding.repair)
    for fix in fixes:
        parts.append(_sentence(label, fix.summary + (" (needs root)" if fix.needs_root else "")))
        parts.append(_lines(fix.commands, COMMAND_STYLE))
        label = "or"
    return _block(finding.severity, parts)


class Report:
    """`verdict` is "ok", "broken" or "unknown". `raw` is the whole JSON report."""

    def __init__(self, raw: Dict[str, Any], text: str, set_too_late: Sequence[str] = ()) -> None:
        self.raw = raw
        self.verdict: str = raw["verdict"]
        self.findings: List[Finding] = [_finding(each) for each in raw["findings"]]
        self.unknowns: List[Unknown] = [Unknown(**_known(Unknown._fields, each)) for each in raw["unknowns"]]
        self._text = text
        self._remarks = [
            f"{name} was changed in os.environ, which is too late for this process: set it before Python starts"
            for name in set_too_late
            if self.verdict != "ok"
        ]

    def __bool__(self) -> bool:
        """True only for "ok", so that `assert whyload.check("torch")` means what it says."""
        return self.verdict == "ok"

    def __repr__(self) -> str:
        return "\n\n".join([self._text, *(f"note: {each}" for each in self._remarks)])

    def _repr_html_(self) -> str:
        if self.verdict == "ok":  # what was found to be fine is only in the text
            return FRAME.format(_block("ok", [_lines([self._text])]))
        blocks = [_finding_html(each) for each in self.findings]
        for each in self.unknowns:
            blocks.append(
                _block("unknown", [_sentence("could not tell", each.what), _lines([each.command], COMMAND_STYLE)])
            )
        blocks += [_block("note", [_sentence("note:", each)]) for each in self._remarks]
        return FRAME.format("".join(blocks))
