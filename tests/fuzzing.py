"""Strategies that damage valid input in small ways."""

import re

from hypothesis import strategies as st

PIECES = [
    *"()[]{}|;,:.+-*/^=<>'\"`#\\_&~$ \n\t\x00é²½⊥",
    *("H(", "I(", "log2(", "h(", "min(", " else ", "->", "...", "0", "1", "1e9", "X", "Y", "r"),
    *(r"\frac", r"\mid", r"\hat", " by ", " for ", " in ", "0..9", "\n    ", "qed", "take "),
]


@st.composite
def damaged(draw, texts):
    """Return one of the texts with a few tokens dropped, replaced, moved or added."""
    tokens = re.findall(r"\w+|\s+|.", draw(st.sampled_from(texts)))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(tokens)))
        piece = draw(st.sampled_from(["", *PIECES]) | st.sampled_from(tokens or [""]))
        tokens[start : start + draw(st.integers(0, 2))] = [piece]
    return "".join(tokens)
