"""The bundled paper checks, and the page that maps it to labels is true."""

import re
from pathlib import Path

import pytest

import exactfair

PAGE = (Path(__file__).parent.parent / "docs" / "paper.md").read_text("utf-8")
ROWS = re.findall(r"^\| .* \| (`.*`) \| (\w+) \|$", PAGE, re.MULTILINE)
STATED = {label: verdict for labels, verdict in ROWS for label in re.findall("`(.+?)`", labels)}


@pytest.fixture(scope="module")
def paper():
    return exactfair.check()


def test_the_whole_paper_checks_from_the_stated_lemmas(paper):
    assert paper.verdict == "proved"
    assert paper.axioms == ("copy", "erase", "frl", "mix", "sfrl")
    expected = {"refuted": "refuted", "example": "holds"}
    assert all(step.verdict == expected.get(step.subject.kind, "proved") for step in paper.steps)


def test_each_label_on_the_page_has_the_verdict_shown(paper):
    found = {step.id: step.verdict for step in paper.steps} | {n.id: "note" for n in paper.notes}
    assert {label: found.get(label) for label in STATED} == STATED


def test_the_page_lists_every_equation_and_erratum(paper):
    errata = {claim.id for claim in paper.refutations if paper.correction(claim)}
    assert errata | {f"eq{number}" for number in range(5, 22)} <= set(STATED)
    assert len(errata) >= 5


def test_every_step_of_the_two_theorems_is_replayed_on_berkeley(paper):
    steps = [s for s in paper.steps if re.match(r"thm1\b|thm2\.(tight|sfrl)", s.subject.name)]
    unmeasured = [
        step.id
        for step in steps
        if step.subject.kind != "refuted"
        and not ("Berkeley" in step.replayed_on and step.measurement.verdict != "not-applicable")
    ]
    assert len(steps) > 90
    assert unmeasured == []
