"""A mistyped command or option gets the one that was meant."""

import pytest

from support.pages import COMMANDS
from support.whyload import run_whyload


def slips(word):
    """Two letters swapped, one doubled, and the last one lost."""
    return [word[:-3] + word[-2] + word[-3] + word[-1], word + word[-1], word[:-1]]


def complaint(*words):
    done = run_whyload(*words)
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr


@pytest.mark.parametrize("command", [*COMMANDS, "help"])
def test_a_command(command):
    for slip in slips(command):
        assert f"did you mean {command}?" in complaint(slip)
    assert f"did you mean {command}?" in complaint("help", slips(command)[0])


@pytest.mark.parametrize("command", COMMANDS)
def test_each_long_option_of_a_command(command):
    options = [line.split("\t")[0] for line in run_whyload("--complete", command, "-").stdout.splitlines()]
    long_options = [option for option in options if len(option) > len("--as") and option.startswith("--")]
    assert "--help" in long_options
    for option in long_options:
        for slip in {*slips(option), option[1:]} - {option}:
            assert f"did you mean {option}?" in complaint(command, slip), slip


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["--verison"], "did you mean --version?"),
        (["version"], "did you mean --version?"),
        (["check", "--require"], "did you mean --require-gpu?"),
        (["check", "--unti"], "`whyload check --help` lists them"),
        (["fix", "-y"], "`whyload fix --help` lists them"),
        (["help", "findngs"], "did you mean findings?"),
    ],
)
def test_other_slips(words, hint):
    assert hint in complaint(*words)
