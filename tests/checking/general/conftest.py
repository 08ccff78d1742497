from textwrap import dedent

import pytest

from exactfair.bundled import PROOFS
from exactfair.checking.general import prove_development
from exactfair.checking.loading import Development
from exactfair.search.steps import StepSearch

APPENDIX = (PROOFS / "appendix_a.proof").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def derive():
    """Prove the theorem `t` of a text that may use Appendix A, and return its derivations by id."""
    search = StepSearch()

    def derive_text(text, *, appendix=APPENDIX, only=("t",), **options):
        development = Development.from_sources([("appendix", appendix), ("mine", dedent(text))])
        options = {"search": search, "explain": False, **options}
        proof = prove_development(development, only=only, **options)
        return {derivation.subject.id: derivation for derivation in proof.derivations}

    return derive_text


@pytest.fixture(scope="session")
def appendix():
    return APPENDIX


@pytest.fixture(autouse=True)
def patient_hints(monkeypatch):
    """Keep a slow machine from losing a hint."""
    monkeypatch.setattr("exactfair.checking.general.hints.HINT_SECONDS", 120)
