"""Each folder of src/ includes only from the rows below its own. docs/contributing/architecture.md holds the rows."""

import re

from support.whyload import CHECKOUT

SOURCES = CHECKOUT / "src"


def includes(folder):
    """Each file below the folder, with each header that it names."""
    found = [
        (str(path.relative_to(SOURCES)), header)
        for path in (SOURCES / folder).rglob("*.[ch]")
        for header in re.findall(r'#include ["<](.*)[">]', path.read_text())
    ]
    assert found
    return found


def test_no_folder_includes_from_its_own_row_or_above():
    page = (CHECKOUT / "docs/contributing/architecture.md").read_text()
    lines = re.findall(r"^\| (`src/.*?) \|", page, re.MULTILINE)
    row_of = {folder: row for row, line in enumerate(lines) for folder in re.findall(r"src/(\w+)", line)}
    assert {*row_of} == {path.name for path in SOURCES.iterdir()}
    wrong = [
        (path, header)
        for folder, row in row_of.items()
        for path, header in includes(folder)
        if (other := header.partition("/")[0]) != folder and row_of.get(other, len(lines)) <= row
    ]
    assert wrong == []


def portable_files():
    """The text of each file that must compile for any system."""
    names = (str(path.relative_to(SOURCES)) for path in SOURCES.rglob("*.[ch]"))
    exempt = ("host/posix/", "host/win32/", "trace/ptrace/", "base/libc.h", "formats/unzstd_libzstd.c")
    return {name: (SOURCES / name).read_text() for name in names if not name.startswith(exempt)}


def test_portable_code_includes_no_header_of_the_system():
    """mingw has a unistd.h and a pthread.h of its own, so compiling with it does not show this."""
    allowed = re.compile(r"assert|cpuid|ctype|errno|inttypes|limits|math|std[a-z]+|strings?")
    found = [
        (name, header) for name, text in portable_files().items() for header in re.findall(r"#include <(.*)\.h>", text)
    ]
    assert found
    assert [(name, header) for name, header in found if not allowed.fullmatch(header)] == []


def test_only_the_portability_header_asks_which_system_it_is_built_for():
    asks = re.compile(r"^# *(el)?if.*(WIN32|WIN64|MINGW|__linux|__unix|__APPLE|__GLIBC|__wasi|__wasm)", re.MULTILINE)
    assert asks.search((SOURCES / "base/libc.h").read_text())
    assert [name for name, text in portable_files().items() if asks.search(text)] == []


def test_rules_include_nothing_that_could_do_input_or_output():
    pure = re.compile(
        r"(base|facts|formats|packages|rules)/.*|(ctype|errno|limits|stdarg|stdint|stdlib|string|strings)\.h"
    )
    named = includes("rules") + includes("packages")
    assert [(path, header) for path, header in named if not pure.fullmatch(header)] == []


def test_no_logic_searches_a_report_sentence_or_tests_the_spelling_of_an_id():
    """Two sentences may be compared whole, to drop a repeat."""
    wording = r"(?:\w+(?:->|\.)(?:cause|loss|predicate|summary|what|problem)|evidence->text|attempt->detail"
    wording += r"|(?:finding_id|kind_id|finding_title|evidence_label)\([^()]*\))"
    searches = r"str_(?:has|has_word|starts|ends|after)|strstr|strcasestr|strncmp|strchr"
    reading = re.compile(rf'\b(?:(?:{searches})\(\s*{wording},|(?:str_eq|strcmp)\(\s*{wording},\s*")')
    assert reading.search('str_has(finding->cause, "reads only")')
    assert reading.search('str_eq(finding_id(finding), "gpu-absent")')
    found = {path.relative_to(SOURCES).as_posix() for path in SOURCES.rglob("*.c") if reading.search(path.read_text())}
    assert found == {"snapshot/restore.c"}  # it upgrades old snapshots, whose words never change
