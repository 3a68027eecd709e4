"""Planted secrets, through every command and format; and what only looks like one."""

import json
import os
import pty
import shlex
import subprocess

import pytest

from support.whyload import STATIC_WHYLOAD, WHYLOAD, commands, run_whyload, whyload
from support.world import PROGRAM

SECRET = "Planted7Qz9"
# Put together here, so that no scanner of repositories takes them for real.
BODY = f"{SECRET}abcDEF0123456789ghiJKLm"
ISSUED = [prefix + BODY for prefix in ("hf_", "ghp_", "github_pat_", "glpat-", "sk-proj-", "nvapi-", "xoxb-", "eyJ")]
MISSING = "ImportError: libzork.so.1: cannot open shared object file: No such file or directory"

# As a person types them; % stands for the secret.
TYPED = [
    "HF_TOKEN=%",
    "PGPASSWORD='two % words'",
    "'DB_PASSWORD=two % words'",
    "AWS_SECRET_ACCESS_KEY=/%ABC+XY",
    "OPENAI_KEY=%",
    "GITHUB_TOKEN_PROD=%",
    "-e WANDB_API_KEY=%",
    "--env=MYSQL_PWD=%",
    "--token %",
    "--hf-token=%",
    '--password "two % words"',
    "--apiKey %",
    "-Ddb.password=%",
    "-u bob:%",
    "-H 'Authorization: Bearer %'",
    "-H 'X-Api-Key: %'",
    "docker login -p %",
    "mysql -p%",
    "wandb login %0123456789abcdef",
    "postgres://bob:%@db/x",
    "redis://:%@db",
    pytest.param(f"https://aws:%{'A' * 1500}@host/simple", id="long password"),
    "https://bob@corp.com:%@proxy:8080",
    "postgres://bob:a/%#1@db/x",
    "https://%0123456789@github.com/a/b",
    "http_proxy=bob:%@proxy:8080",
    "'https://host/file?a=1&sig=%&b=2'",
    "https://conda.anaconda.org/t/ab-%-0123456789-0123456789/channel",
    """'{"api_key": "%"}'""",
    "sh -c 'TOKEN=% python train.py'",
    "setenv HF_TOKEN %",
    "set -gx HF_TOKEN %",
    "ENV HF_TOKEN %",
    "pip config set global.password %",
    "aws configure set aws_secret_access_key %",
    "poetry config http-basic.corp bob %",
    "poetry config pypi-token.corp %",
    "https://%0123456789:****@host/simple",
    "https://dl.cloudsmith.io/%/corp/wheels/python/simple/",
    "-H 'X-JFrog-Art-Api: AKCp%0123456789'",
    "twine upload -u bob -p %",
    """python -c 'os.environ["HF_TOKEN"] = "%"'""",
    """python -c 'os.environ.setdefault("HF_TOKEN", "%")'""",
    r"'https:\/\/bob:%@host\/simple'",
    *ISSUED,
]
HARMLESS = [
    "TOKENIZERS_PARALLELISM=false",
    "HF_HUB_DISABLE_IMPLICIT_TOKEN=1",
    "GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/a.json",
    "SSH_AUTH_SOCK=agent.17",
    "HF_TOKEN=$HF_TOKEN",
    "TOKEN_FILE=token.txt",
    "PWD=/home/a",
    "CUDA_VISIBLE_DEVICES=GPU-8932f937-d72c-4106-c12f-20bd9faed9f6",
    "--tokenizer bert --max-tokens 512 --eos_token END --sort_key=name --password-stdin x",
    "docker run -u 1000:1000 -p 80:80",
    "/data/token=7/libsecret-1.so.0 /opt/sk-learn-experiments-2024-01/lib hf_transfer",
    "_ZN5token8passwordEv@GLIBCXX_3.4.29 std::token::get memcpy@GLIBC_2.14",
    "git+https://github.com/a/b@main ssh://git@host:22/a git@github.com:a/b https://host:8080/a@v1",
    "docker://ubuntu:22.04@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
    "I set HF_TOKEN before starting, and setenv TOKEN_FILE token2.txt",
    "https://dl.cloudsmith.io/public/corp/wheels file:///tmp/t/test_a_long_folder_name_with_a_digit_0/wheels",
    "keyring==25.0 token>=1",
]


def printed(done):
    return done.stdout + done.stderr


def command_shown(*words, env=None):
    report = run_whyload("run", "--format", "markdown", "--", "true", *words, env=env).stderr
    shown = shlex.split(report.split("```sh\n")[1].split("\n```")[0])
    return shown[shown.index("true") + 1 :]


@pytest.mark.parametrize("typed", TYPED)
def test_in_a_command_and_in_a_log(typed):
    typed = typed.replace("%", SECRET)
    shown = command_shown(*shlex.split(typed), "last")
    assert (len(shown), shown[-1]) == (len(shlex.split(typed)) + 1, "last")
    assert (SECRET in str(shown), "REDACTED" in str(shown)) == (False, True)
    for form in ("text", "json", "markdown"):
        report = printed(run_whyload("explain", "--format", form, input=f"{MISSING} {typed}\n"))
        assert (SECRET in report, "libzork" in report) == (False, True)


@pytest.mark.parametrize("typed", HARMLESS)
def test_what_only_looks_like_a_secret_stays(typed):
    assert command_shown(*typed.split()) == typed.split()


@pytest.mark.parametrize("name", ["passwd", "secret-tool", "token"])
def test_a_program_may_have_such_a_name(world, name):
    line = f"{name}: error while loading shared libraries: libsecret-1.so.0: cannot open shared object file"
    assert line in run_whyload("explain", input=line).stdout
    program = world.program(f"/app/bin/{name}", needs=["libsecret-1.so.0"])
    world.library("/opt/token=a/api_key/libsecret-1.so.0")
    assert "/opt/token=a/api_key" in commands(world.check(program, "--search", "/opt").only("library-off-path"))
    for form in ("text", "json", "markdown", "dot"):
        assert "REDACTED" not in world.whyload("tree", "--format", form, "--search", "/opt", program).stdout


def test_the_help_is_not_masked():
    for topic in [*run_whyload("--complete", "help", "", program=STATIC_WHYLOAD).stdout.split(), "findings"]:
        assert "REDACTED" not in run_whyload("help", topic, program=STATIC_WHYLOAD).stdout


def test_a_known_secret_is_masked_where_it_has_no_name():
    env = {"MY_SERVICE_TOKEN": SECRET, "POSTGRES_PASSWORD": "postgres"}
    assert command_shown(SECRET, "postgres", env=env) == ["REDACTED", "postgres"]


def test_an_error_names_no_secret():
    for words in (["check", f"https://bob:{SECRET}@host/x"], ["explain", f"TOKEN={SECRET}"], [f"API_KEY={SECRET}"]):
        done = run_whyload(*words)
        assert (done.returncode, SECRET in done.stderr, "REDACTED" in done.stderr) == (2, False, True)


@pytest.mark.parametrize("columns", range(40, 64, 3))
def test_a_terminals_wrapping_does_not_part_a_secret_from_its_name(columns):
    ours, theirs = pty.openpty()
    subprocess.run(["stty", "cols", str(columns), "rows", "24"], stdin=theirs, check=True)
    subprocess.run([WHYLOAD, "explain"], input=f"{MISSING} --token {SECRET}".encode(), stdout=theirs, check=False)
    text = os.read(ours, 65536).decode()
    for end in (ours, theirs):
        os.close(end)
    assert (SECRET in text, "REDACTED" in text) == (False, True)


@pytest.fixture
def planted(world):
    world.program(needs=["libx.so.1"])
    world.env |= {"HF_TOKEN": SECRET, "LD_LIBRARY_PATH": f"/a:API_KEY={SECRET}"}
    world.env |= {"XLA_FLAGS": f"--xla_dump_to=s3://bob:{SECRET}@bucket", "PYTHONPATH": f"https://bob:{SECRET}@host"}
    return world


@pytest.mark.parametrize(
    ("command", "forms"),
    [
        (["check", PROGRAM], "text json markdown"),
        (["tree", PROGRAM], "text json markdown dot"),
        (["tree", "--why", "libx.so.1", PROGRAM], "text json markdown"),
        (["scan", "/app"], "text json markdown"),
        (["env"], "dotenv sh systemd jupyter"),
        (["snapshot", PROGRAM], "json"),
        (["snapshot", "--redact", PROGRAM], "json"),
        (["match", "torch"], "text json"),
    ],
    ids=lambda each: each[0] if isinstance(each, list) else "",
)
def test_in_the_variables(planted, command, forms):
    for form in forms.split():
        done = planted.whyload(*command, "--format", form)
        assert (done.returncode != 2, SECRET in printed(done)) == (True, False), printed(done)
        assert form not in ("json", "jupyter") or json.loads(done.stdout)


def test_in_a_snapshot_that_was_saved_with_it(planted, tmp_path):
    masked = planted.whyload("snapshot", PROGRAM).stdout
    assert "API_KEY=REDACTED" in masked
    (tmp_path / "old").write_text(masked.replace("REDACTED", SECRET))
    planted.env["LD_LIBRARY_PATH"] = "/b"
    (tmp_path / "new").write_text(planted.whyload("snapshot", PROGRAM).stdout)
    for form in ("text", "json", "markdown"):
        replayed, compared = (
            printed(run_whyload(*command, "--format", form, cwd=tmp_path))
            for command in (["check", "--snapshot", "old"], ["diff", "old", "new"])
        )
        assert (SECRET in replayed + compared, "REDACTED" in compared) == (False, True)


@pytest.mark.parametrize("words", [f"--token {SECRET}", f'PASSWORD="a b {SECRET} c"', f"Authorization: Basic {SECRET}"])
def test_where_a_cited_line_is_cut_short(words):
    for gap in range(20, 60, 2):
        for line in (f"start {words} {'x' * gap} {MISSING}", f"{MISSING} {'x' * gap} {words} end"):
            assert SECRET not in json.dumps(whyload("explain", input=line).raw)


@pytest.mark.parametrize("words", [f"--token {SECRET}", f"HF_TOKEN=abc{SECRET}", ISSUED[0]])
def test_where_a_terminal_has_wrapped_the_log(words):
    for start in range(78 - len(words), 80):
        line = f"{'x' * start} {words} {MISSING} {'y ' * 80}"
        log = "".join(line[at : at + 80].strip() + "\n" for at in range(0, len(line), 80))
        report = json.dumps(whyload("explain", input=log).raw)
        assert (SECRET[-4:] in report, "libzork" in report) == (False, True), log
