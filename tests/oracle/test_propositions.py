from hypothesis import given
from hypothesis import strategies as st

from tests.oracle import propositions as paper
from tests.oracle.enumeration import enumerated_moments, profile_pairs


@given(profile_pairs(), st.integers(2, 7))
def test_propositions_1_and_2_equal_enumeration(profiles, n):
    printed = paper.proposition_1(*profiles, n), paper.proposition_2(*profiles, n)
    assert printed == enumerated_moments(*profiles, n)


@given(profile_pairs(3), st.integers(2, 4), st.integers(2, 4))
def test_propositions_3_and_4_equal_enumeration(profiles, n, m):
    printed = paper.proposition_3(*profiles, n, m), paper.proposition_4(*profiles, n, m)
    assert printed == enumerated_moments(*profiles, n, m)
