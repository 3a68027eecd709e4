"""Running whyload, and reading its JSON report."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).parents[2]
WHYLOAD = Path(os.environ.get("WHYLOAD", CHECKOUT / "build/whyload"))
# For use inside a scratch root, where a sanitizer's libraries are not to be had.
STATIC_WHYLOAD = Path(os.environ.get("WHYLOAD_STATIC", WHYLOAD))
STATUSES = {"ok": 0, "broken": 1, "unknown": 3}

Json = dict[str, Any]


@dataclass
class Report:
    verdict: str
    findings: list[Json]
    unknowns: list[Json]
    objects: list[Json]
    raw: Json

    def ids(self, *severities: str) -> list[str]:
        """Of the errors and warnings, unless other severities are named."""
        return [each["id"] for each in self.findings if each["severity"] in (severities or ("error", "warning"))]

    def only(self, finding_id: str, severity: str = "error") -> Json:
        """The one finding of this severity, which must have this ID."""
        assert self.ids(severity) == [finding_id], json.dumps(self.findings, indent=1)
        return next(each for each in self.findings if each["severity"] == severity)

    def object(self, name: str) -> Json:
        return next(each for each in self.objects if each["name"] == name)

    def path(self, name: str) -> str | None:
        path: str | None = self.object(name)["path"]
        return path


def evidence(finding: Json) -> str:
    return "\n".join(line["text"] for line in finding["evidence"])


def commands(finding: Json) -> str:
    return "\n".join(command for fix in finding["fixes"] for command in fix["commands"])


def read_report(done: subprocess.CompletedProcess[str]) -> Report:
    assert done.returncode != 2, done.stderr
    assert done.stdout, f"exit {done.returncode}: {done.stderr}"
    raw = json.loads(done.stdout)
    assert done.returncode == STATUSES[raw["verdict"]], done.stderr
    ranks = [("error", "warning", "note").index(each["severity"]) for each in raw["findings"]]
    assert ranks == sorted(ranks)
    assert (raw["verdict"] == "broken") == (0 in ranks)
    return Report(raw["verdict"], raw["findings"], raw["unknowns"], raw["objects"], raw)


def run_whyload(
    *arguments: str | Path, env: dict[str, str] | None = None, **options: Any
) -> subprocess.CompletedProcess[str]:
    """In an environment that holds only PATH and what is given."""
    full_env = {"PATH": "/usr/bin:/bin"} | (env or {})
    command = [options.pop("program", WHYLOAD), *arguments]
    return subprocess.run(command, env=full_env, capture_output=True, text=True, timeout=120, check=False, **options)


def whyload(command: str, *arguments: str | Path, env: dict[str, str] | None = None, **options: Any) -> Report:
    return read_report(run_whyload(command, "--json", *arguments, env=env, **options))


def advice(finding: Json) -> str:
    return "\n".join(fix["summary"] for fix in finding["fixes"])
