"""Run pdflatex and Chromium on what we write, and report what a reader would see."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex"
)
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")

_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
_PROBE = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const inside = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1
  && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
const box = element => element.getBoundingClientRect();
document.body.dataset.seen = JSON.stringify({
  text: document.body.innerText,
  tags: [...new Set(all("body *").slice(0, -1).map(element => element.localName))],
  requests: performance.getEntriesByType("resource").length,
  stacked: all("mfrac").map(f => box(f.children[0]).bottom <= box(f.children[1]).top + 1),
  spilled: [
    ...all("html, .scroll").filter(e => e.scrollWidth > e.clientWidth + 1),
    ...all("svg text").filter(label => !inside(box(label), box(label.ownerSVGElement))),
  ].map(element => element.textContent.slice(0, 80)),
});
</script>"""


def typeset(source, folder):
    """Return the text of the PDF, which must compile with nothing over a margin or missing."""
    (folder / "page.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
    finished = subprocess.run([*command, "page.tex"], cwd=folder, capture_output=True)
    log = (folder / "page.log").read_text(encoding="latin-1")
    assert finished.returncode == 0, log[-2000:]
    complaints = re.findall(r"(?:Overfull|Missing character).*\n.*", log)
    assert not complaints, "\n".join(complaints)
    command = ["pdftotext", "-raw", "page.pdf", "-"]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout.decode()


def browse(source, folder, width=900):
    """Return what Chromium shows of a page in a file. Its policy is lifted, so scripts run."""
    page = folder / "page.html"
    unguarded = re.sub(r'<meta http-equiv="Content-Security-Policy".*', "", source)
    page.write_text(unguarded.replace("</body>", _PROBE + "</body>"), encoding="utf-8")
    settings = [f"--user-data-dir={folder / 'profile'}", f"--window-size={width},800"]
    command = ["chromium", *_FLAGS, *settings, "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    return json.loads(html.unescape(re.search(r'<body data-seen="([^"]*)"', dom)[1]))
