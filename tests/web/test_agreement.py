"""The page shows what the binary reports."""

import re

import pytest

from quick.stored import SNAPSHOTS, sections
from support.pastes import DAMAGE
from support.web_page import NO_GL, PAGE, binary_diagnosis
from support.whyload import CHECKOUT, run_whyload

CASE_FILES = sorted(path for pattern in ("*.txt", "*.cases") for path in (CHECKOUT / "tests/explain").glob(pattern))


def test_the_page_is_one_file_under_a_megabyte(tab):
    assert PAGE.stat().st_size < 1_000_000


@pytest.mark.parametrize("cases", CASE_FILES, ids=lambda path: path.name)
def test_the_log_cases(cases, page, tmp_path):
    texts = sections(cases.read_text())
    assert texts
    for number, (name, text) in enumerate(texts.items()):
        path = tmp_path / f"{number}.log"
        path.write_text(re.sub(r"\A([+-] .*\n)+", "", text))
        page.read_file(path)
        assert page.diagnosis() == binary_diagnosis(path), name


def test_each_kind_of_damage_marks_a_line_that_has_the_message(page, tmp_path):
    for number, (name, damage) in enumerate(DAMAGE.items()):
        path = tmp_path / f"{number}.log"
        path.write_bytes(damage(f"Größe: 3\nstarting\n{NO_GL}done\n"))
        page.read_file(path)
        assert page.diagnosis() == binary_diagnosis(path), name
        assert "libGL" in page.texts("[data-mark]")[0], name


def test_utf16_as_powershell_saves_it_is_shown_as_text(page, tmp_path):
    lines = ["PS C:\\Größe> python run.py 🚀", "ImportError: DLL load failed while importing _core: not found"]
    (tmp_path / "out.txt").write_bytes("".join(f"{line}\r\n" for line in lines).encode("utf-16"))
    page.read_file(tmp_path / "out.txt")
    assert (page.texts(".line"), page.texts("[data-mark]")) == (lines, lines[1:])


def test_each_example_has_an_error_with_a_fix_and_its_help(page):
    shown = []
    for number in range(1, len(page.texts("#examples button")) + 1):
        page.click(f"#examples button:nth-of-type({number})")
        page.settle()
        first = page.diagnosis()["findings"][0]
        assert (first["severity"], bool(first["fixes"])) == ("error", True)
        help_text = run_whyload("help", first["id"]).stdout.partition("\n\n")[2].replace("`", "")
        assert "\n\n".join(page.texts(".finding:first-child .help p")[1:]) == help_text.strip()
        shown.append(first["id"])
    assert shown == [
        "library-missing",
        "library-wrong-version",
        "gpu-arch-unsupported",
        "library-missing",
        "wrong-architecture",
    ]


def test_the_fields_are_the_options_of_the_binary(page, tmp_path):
    path = tmp_path / "log"
    path.write_text(NO_GL + NO_GL.replace("libGL.so.1", "libcudart.so.12"))
    page.paste(path.read_text())
    seen = [page.diagnosis()]
    options = []
    for name, value in [("driver", "470.82"), ("gpu", "K80"), ("os", "rhel-9")]:
        page.fill("explain", {name: value})
        options += [f"--{name}", value]
        seen.append(page.diagnosis())
        assert seen[-1] == binary_diagnosis(path, *options)
    assert seen[0] != seen[1] != seen[3]
    page.fill("explain", {"driver": "", "gpu": "RX 6700 XT"})
    assert page.diagnosis() == binary_diagnosis(path, "--gpu", "RX 6700 XT", "--os", "rhel-9")


def test_a_mistake_in_a_field_is_named_as_the_binary_names_it(page):
    page.paste(NO_GL)
    page.fill("explain", {"driver": "12.2"})
    assert f"whyload: {page.status()}\n" == run_whyload("explain", "--driver", "12.2").stderr
    assert page.run("() => document.querySelector('[aria-invalid]').name") == "driver"
    assert page.texts(".finding") == []
    page.fill("explain", {"driver": ""})
    assert (page.texts("[aria-invalid]"), page.texts(".id")) == ([], ["library-missing"])


def test_markdown_is_that_of_the_binary_and_has_no_secret(page):
    token = "hf_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3h"
    text = f"{NO_GL.strip()} (token={token})\n"
    page.fill("explain", {"gpu": "RTX 3090"})
    page.paste(text)
    page.click("#explain-actions button")
    copied = page.clipboard()
    printed = run_whyload("explain", "--format", "markdown", "--gpu", "RTX 3090", input=text).stdout
    assert copied == re.sub(r"^\S*/whyload ", "whyload ", printed, count=1, flags=re.MULTILINE)
    for report in (copied, page.texts("#findings")[0]):
        assert ("REDACTED" in report, token[3:] in report) == (True, False)


def test_match(page):
    """The root has no machine in it."""
    questions = {
        "torch": {},
        "tensorflow==2.14": {"driver": "470.82", "gpu": "K80", "python-version": "3.9"},
        "jax": {"driver": "570", "gpu": "RTX 5090, A100", "python-version": "3.13t"},
        "torch>=2.4": {"gpu": "RX 7900 XTX"},
        "cupy": {"cuda": "11.8"},
        "onnxruntime==9.9": {},
        "torch==2.5.1": {"os": "windows", "driver": "560.94"},
        "torchvision": {"os": "windows"},
        "torchaudio": {"gpu": "gfx1100"},
        "xformers": {"torch": "2.8.0+cu126"},
    }
    page.show_match()
    before = {}
    for package, fields in questions.items():
        page.fill("match", dict.fromkeys(before, "") | {"package": package, "os": "linux"})
        page.fill("match", before := fields)
        options = [f"--{name}={each.strip()}" for name, value in fields.items() for each in value.split(",")]
        done = run_whyload("match", package, *options, "--root", SNAPSHOTS)
        shown = page.texts("#match-status, .releases :is(h3, .release, code, .remark)")
        assert " ".join(shown).split() == re.sub("  (#|& rem) ", " ", done.stdout).split()
        verdict = page.run("() => document.querySelector('#match-status').classList[1]")
        assert verdict == {0: "ok", 1: "broken", 3: "unknown"}[done.returncode]


def test_match_takes_the_gpu_of_the_other_view_and_names_a_mistake(page):
    page.fill("explain", {"gpu": "RTX 5090"})
    page.show_match()
    assert "RTX 5090" in page.texts("#match-status")[0]
    page.click("[name=all]")
    page.settle()
    assert page.texts(".releases h3")[-1] == "These do not:"
    page.fill("match", {"package": "troch"})
    assert (page.texts("#match-status"), page.texts(".releases")) == (
        ["whyload knows no framework 'troch'; did you mean torch?"],
        [],
    )


def test_the_binary_knows_each_of_amds_gpus_that_the_page_suggests(page):
    names = page.run("() => Array.from(document.querySelectorAll('#gpus option'), (each) => each.value)")
    names = [name for name in names if name.startswith(("Radeon", "Instinct"))]
    assert {"Radeon RX 7900", "Radeon 780M", "Instinct MI300"} <= set(names)
    done = run_whyload("match", "torch", *(f"--gpu={name}" for name in names), "--root", SNAPSHOTS)
    assert (done.returncode, done.stderr) == (1, "")
