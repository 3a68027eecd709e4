"""The ways in, and logs that are large or are not logs."""

import gzip

import pytest

from support.pastes import FILLER
from support.web_page import NO_GL, binary_diagnosis
from support.whyload import WHYLOAD

NO_MODULE = "ModuleNotFoundError: No module named 'yaml'\n"
LINES = 1_000_000


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "train.log"
    path.write_text(FILLER * LINES + NO_GL + FILLER * 1000)
    yield path
    path.unlink()


def test_typing_gives_findings_and_the_marks_follow_an_edit(page):
    page.type("#log", NO_GL)
    page.settle()
    assert page.diagnosis()["marked"] == [1]
    page.press("Home", "moveToBeginningOfDocument")
    page.press("Enter")
    page.settle()
    assert page.diagnosis()["marked"] == [2]
    page.click("#clear")
    assert (page.texts(".card"), page.status(), page.run("() => document.activeElement.id")) == ([], "", "log")


def test_the_marks_lie_under_the_lines_that_they_mark(page):
    """If the two wrapped in different ways, their heights would differ."""
    page.paste(f"{'a/long/path' * 30}\n\n\tword {'and more ' * 40}\n日本語 {' ' * 200}x\n" * 8 + NO_GL)
    for width in (1280, 360):
        page.resize(width, 800)
        lines, text = page.run("""() => {
            const [lines, log] = ["lines", "log"].map((id) => document.getElementById(id));
            log.style.height = 0;
            return [lines.offsetTop + lines.offsetHeight, log.scrollHeight];
        }""")
        assert lines == pytest.approx(text, abs=3)


def test_a_paste_outside_the_box_and_a_drop(page, tmp_path):
    page.run("(text) => navigator.clipboard.writeText(text)", NO_MODULE)
    page.focus("#choose")
    page.press("v", "paste")
    page.settle()
    assert page.texts(".id") == ["python-module-missing"]
    (tmp_path / "log").write_text(NO_GL)
    page.show_match()
    page.drop(tmp_path / "log")
    page.wait_for("!document.querySelector('#explain-view').hidden")
    page.settle()
    assert page.texts(".id") == ["library-missing"]


def test_a_large_file_shows_progress_and_only_the_lines_that_matter(page, large):
    """Each step of progress is a task that the page ran while the log was being read."""
    page.run("""() => {
        const bar = document.querySelector("#progress");
        window.steps = [];
        new MutationObserver(() => steps.push([bar.value, bar.checkVisibility()])).observe(bar, {attributes: true});
    }""")
    page.read_file(large)
    values, visible = zip(*page.run("() => steps"), strict=True)
    assert (list(values), set(visible)) == (sorted(values), {True})
    assert 0 < values[0] < 0.5 < values[-1] <= 1
    assert page.diagnosis() == binary_diagnosis(large)
    assert page.texts("[data-mark]") == [NO_GL.strip()]
    assert (len(page.texts(".line")), page.texts(".gap")) == (10, ["999,994 lines not shown", "997 lines not shown"])
    assert not page.run("() => document.querySelector('#progress').checkVisibility()")


def test_a_large_paste_stays_out_of_the_textarea(page):
    page.paste(FILLER * 50_000 + NO_GL)
    assert (page.diagnosis()["marked"], page.run("() => document.querySelector('#log').value")) == ([50_001], "")
    page.paste(NO_MODULE)
    assert page.texts(".id") == ["python-module-missing"]


def test_an_older_run_never_replaces_a_newer_one(page, large):
    """The newer starts as soon as the older shows progress. A run twice as long then outwaits it."""
    page.run("""() => {
        const observer = new MutationObserver(() => {
            observer.disconnect();
            document.querySelector("#examples button:last-child").click();
        });
        observer.observe(document.querySelector("#progress"), {attributes: true});
        document.querySelector("#file").addEventListener("input", (event) => { window.log = event.target.files[0]; });
    }""")
    page.read_file(large)
    page.run("""() => new Promise((go) => new Engine().ask(
        {question: {command: "explain", fields: {}, name: ""}, log: new Blob([window.log, window.log])}, go))""")
    assert (page.texts(".id"), page.texts("#log-name")) == (["wrong-architecture"], ["Log"])


def test_what_is_not_a_log_gets_a_message_in_place_of_the_last_findings(page, tmp_path):
    files = {
        "is a program or a library": WHYLOAD.read_bytes(),
        "is compressed with gzip": gzip.compress(NO_GL.encode()),
        "is binary, not text": bytes(range(256)) * 20,
        "is UTF-16 without a byte-order mark": NO_GL.encode("utf-16-le"),
    }
    for number, (words, content) in enumerate(files.items()):
        page.paste(NO_GL)
        (tmp_path / f"{number}.log").write_bytes(content)
        page.read_file(tmp_path / f"{number}.log")
        assert page.status().startswith(f"{number}.log {words}")
        assert page.texts(".card, .line, #explain-actions button") == []


def test_a_file_past_the_stated_size_a_folder_and_two_files(page, tmp_path):
    with (tmp_path / "huge.log").open("w") as file:
        file.truncate(1_000_000_001)
    page.read_file(tmp_path / "huge.log")
    assert page.status().startswith("huge.log is over this page's limit of 1 GB")
    assert "up to 1 GB" in page.texts("#log-hint")[0]
    for dropped, words in [([tmp_path], "it is a folder"), ([WHYLOAD, tmp_path / "huge.log"], "one file at a time")]:
        page.drop(*dropped)
        page.settle()
        assert words in page.status()


def test_an_empty_file_and_a_text_of_no_known_message_are_not_ok(page, tmp_path):
    for number, text in enumerate(["", "hello\n"]):
        (tmp_path / f"{number}.log").write_text(text)
        page.read_file(tmp_path / f"{number}.log")
        assert page.status() == "Could not tell"


def test_a_limit_that_is_reached_is_named(page):
    page.paste("".join(NO_GL.replace("GL", f"part{number}x") for number in range(600)))
    assert "was reached, and the rest was left out" in page.texts("#findings > .hint")[0]
