"""The gallery is what the product writes now."""

import re
import shlex
from pathlib import Path

import pytest

from exactfair.bundled import PROOFS

GALLERY = Path(__file__).parents[2] / "docs" / "gallery"
SCRIPT = (GALLERY / "make.sh").read_text(encoding="utf-8").splitlines()
COMMANDS = [shlex.split(line)[1:] for line in SCRIPT if line.startswith("exactfair ")]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[-1])
def test_a_page_is_current(command, run, tmp_path):
    # A busy machine must not cut a search short.
    assert run(*command, "--time-limit", 600).status == 0
    for written in tmp_path.iterdir():
        now, kept = (path.read_text(encoding="utf-8") for path in (written, GALLERY / written.name))
        assert now == kept, f"{written.name} is out of date; run docs/gallery/make.sh"


def test_the_index_lists_every_page_and_the_report_every_erratum():
    index = (GALLERY / "README.md").read_text(encoding="utf-8")
    assert [command[-1] for command in COMMANDS if f"({command[-1]})" not in index] == []
    report = (GALLERY / "paper.md").read_text(encoding="utf-8")
    errata = re.findall(r"^refuted ([\w.-]+)", (PROOFS / "errata.proof").read_text("utf-8"), re.M)
    assert errata
    assert [name for name in errata if not re.search(f"^###.*{name}", report, re.M)] == []
