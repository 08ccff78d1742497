import pytest

from exactfair.errors import InputError
from exactfair.testing import assert_proved, proof_tests

TRUE = "variables X, Y\ntheorem good:\n    show I(X;Y) <= H(X)\n    qed\n"
FALSE = "theorem bad:\n    show H(X) <= I(X;Y)\n    qed\n"


@pytest.fixture
def proof(tmp_path):
    def write(text):
        (tmp_path / "t.proof").write_text(text)
        return tmp_path / "t.proof"

    return write


def test_assert_proved_names_the_claim_that_fails(proof):
    assert assert_proved(proof(TRUE))["good"].verdict == "proved"
    with pytest.raises(AssertionError, match="line 5: bad: failed"):
        assert_proved(proof(TRUE + FALSE))


def test_each_claim_is_a_case_of_its_own(proof):
    test = proof_tests(proof(TRUE + FALSE))
    assert test.pytestmark[0].args == ("claim", ["good", "bad"])
    test("good")
    with pytest.raises(pytest.fail.Exception, match="line 5: bad: failed"):
        test("bad")


def test_an_undecided_claim_fails_its_case(proof):
    with pytest.raises(pytest.fail.Exception, match="undecided"):
        proof_tests(proof(TRUE), time_limit=0)("good")


def test_a_file_without_claims_is_not_skipped(proof):
    test = proof_tests(proof("variables X\n"))
    with pytest.raises(InputError, match="claims nothing"):
        test(*test.pytestmark[0].args[1])
