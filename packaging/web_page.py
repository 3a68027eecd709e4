"""web_page.py VERSION MODULE prints src/web/index.html as one file. The same input gives the same bytes."""

import base64
import gzip
import hashlib
import html
import os
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = ROOT / "src/web"


def inline(name: str) -> str:
    text = (SOURCES / name).read_text(encoding="utf-8")
    if re.search(r"</(script|style)|<!--", text, re.IGNORECASE):
        sys.exit(f"{name} has text that would end its element")
    return text


def hashes(page: str, tag: str) -> str:
    """Of the elements with no attributes. A script that has any is only data."""
    digests = (hashlib.sha256(text.encode()).digest() for text in re.findall(f"<{tag}>(.*?)</{tag}>", page, re.DOTALL))
    return " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)


def policy(page: str) -> str:
    """A worker from a blob is bound by its page's policy. The one image is the icon, so that none is asked for."""
    return (
        f"default-src 'none'; script-src {hashes(page, 'script')} 'wasm-unsafe-eval'; "
        f"style-src {hashes(page, 'style')}; "
        "worker-src blob:; img-src data:; connect-src 'none'; form-action 'none'; base-uri 'none'"
    )


def licences() -> str:
    """wasi-libc is linked in, so its notice goes along."""
    notice = Path(os.environ.get("WASI_COPYRIGHT", "/usr/share/doc/wasi-libc/copyright"))
    if not notice.exists():
        sys.exit("wasi-libc's copyright notice is not where Debian puts it; set WASI_COPYRIGHT to its path.")
    own, other = (path.read_text(encoding="utf-8") for path in (ROOT / "LICENSE", notice))
    return f"{own}\nThis page includes wasi-libc:\n\n{other}"


def whole_page(version: str, module: bytes) -> str:
    page = re.sub(r"<!--.*?-->\s*", "", (SOURCES / "index.html").read_text(encoding="utf-8"))
    page = re.sub(r'<link rel="stylesheet" href="(.*?)">', lambda found: f"<style>{inline(found[1])}</style>", page)
    page = re.sub(r'(<script[^>]*) src="(.*?)">', lambda found: f"{found[1]}>{inline(found[2])}", page)
    words = {
        "POLICY": policy(page),
        "VERSION": version,
        "LICENCES": html.escape(licences()),
        "MODULE": base64.b64encode(gzip.compress(module, mtime=0)).decode(),
    }
    return re.sub(r"@([A-Z]+)@", lambda found: words[found[1]], page)


if __name__ == "__main__":
    sys.stdout.buffer.write(whole_page(sys.argv[1], Path(sys.argv[2]).read_bytes()).encode())
