"""What the scripts that fill the cache share."""

import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path


def run(*command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    return subprocess.run(command, cwd=cwd, env=env, check=True, capture_output=True, text=True).stdout


def unpack_packages(scratch: Path, packages: Sequence[str], apt_options: Sequence[str] = ()) -> None:
    """Debian's, into `files`."""
    run("apt-get", "-qq", "-oAPT::Sandbox::User=root", *apt_options, "download", *packages, cwd=scratch)
    for package in scratch.glob("*.deb"):
        run("dpkg-deb", "-x", package, scratch / "files")


def fetch_or_skip(what: str, folder: Path, fetch: Callable[[Path], object]) -> None:
    """Gives `fetch` a scratch folder beside `folder`. A failure is no error: only the tests that need it are lost."""
    print(f"fetching {what}", flush=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            fetch(Path(scratch).resolve())
    except FileNotFoundError as error:
        print(f"  its tests will be skipped: {error.filename} is not installed")
    except subprocess.CalledProcessError as error:
        print(f"  its tests will be skipped: {(error.stderr or str(error)).strip()}")


def keep(what: str, folder: Path, fetch: Callable[[Path], object]) -> None:
    """Unless it is there, `folder` becomes what `fetch` leaves as `files` in its scratch folder."""

    def fetch_and_move(scratch: Path) -> None:
        fetch(scratch)
        (scratch / "files").rename(folder)

    if not folder.exists():
        fetch_or_skip(what, folder, fetch_and_move)
