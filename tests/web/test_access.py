"""By keyboard, by screen reader, on a phone, and in the dark."""

import pytest

from support.web_page import NO_GL

FOCUSED = "() => { const it = document.activeElement; return it.ariaLabel || it.name || it.id || it.textContent; }"
CONTROLS = {"button", "link", "textbox", "combobox", "checkbox", "region", "progressbar", "DisclosureTriangle"}


def tab_to(page, start):
    """Returns what had the focus on the way."""
    passed = []
    while not passed or not passed[-1].startswith(start):
        assert len(passed) < 30, passed
        page.press("Tab")
        passed.append(page.run(FOCUSED))
    return passed


def test_from_an_example_to_a_copied_command_by_keyboard_alone(page):
    assert tab_to(page, "No library") == ["to-explain", "to-match", "choose", "log", "No library"]
    page.press("Enter")
    page.settle()
    assert tab_to(page, "Show line")[-5:] == ["gpu", "driver", "os", "Copy as Markdown", "Show line 7 in the log"]
    page.press("Enter")
    assert page.texts(".revealed") == [NO_GL.strip()]
    label = tab_to(page, "Copy ")[-1]
    page.press("Enter")
    assert f"Copy {page.clipboard()}" == label
    assert "libgl1" in label
    tab_to(page, "About library-missing")
    page.press("Enter")
    assert page.run("() => document.querySelector('.help p').checkVisibility()")


def test_copying_works_where_the_browser_offers_no_clipboard(page):
    """As on a host that serves plain HTTP."""
    page.paste(NO_GL)
    page.run("() => { navigator.clipboard.writeText = undefined; }")
    page.click(".command button")
    assert page.clipboard() == page.texts(".command code")[0]


def test_each_control_has_a_name_and_the_verdict_is_announced(page, tmp_path):
    (tmp_path / "log").write_text(NO_GL)
    for step in (lambda: page.paste(NO_GL), lambda: page.read_file(tmp_path / "log"), page.show_match):
        step()
        nodes = [each for each in page.call("Accessibility.getFullAXTree")["nodes"] if not each["ignored"]]
        controls = [each for each in nodes if each["role"]["value"] in CONTROLS]
        assert len(controls) > 10
        assert [each["role"] for each in controls if not each["name"]["value"]] == []
    assert page.texts("[role=status]")[0] == "Broken: 1 error"


def test_nothing_is_wider_than_a_small_phone(page):
    page.resize(320, 640, is_phone=True)
    for step in (lambda: page.paste(NO_GL.replace("GL", "x" * 90)), page.show_match):
        step()
        assert page.texts(".command")
        assert page.run("() => document.documentElement.scrollWidth") == 320


LEAST_CONTRAST = """() => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
    const linear = (value) => value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4;
    const light = (colour) => [0.2126, 0.7152, 0.0722].reduce((sum, x, i) => sum + x * linear(colour[i]), 0.05);
    const behind = (it) => {
        const colour = channels(getComputedStyle(it).backgroundColor);
        return colour[3] === 0 ? behind(it.parentElement) : colour;
    };
    const ratios = Array.from(document.querySelectorAll("body *:not(.line)"))
        .filter((it) => it.checkVisibility() && Array.from(it.childNodes).some((node) => node.data?.trim()))
        .map((it) => light(channels(getComputedStyle(it).color)) / light(behind(it)));
    return [light(behind(document.body)), Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)))];
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_that_wcag_asks_for(scheme, page):
    page.prefer(scheme)
    page.paste(f"TF-TRT Warning: Could not find TensorRT\n{NO_GL.replace('GL', 'quux')}")
    assert page.texts(".severity") == ["error", "note", "could not tell"]
    lightness, contrast = page.run(LEAST_CONTRAST)
    assert (lightness > 0.5, contrast >= 4.5) == (scheme == "light", True), contrast
