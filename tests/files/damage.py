"""A strategy that damages JSON data in small ways."""

import copy

from hypothesis import strategies as st

ODD = [None, True, 0, -1, "", "0", "-1", "1/0", "1e9", "9" * 5000, "Y", "S", "\ud800", [], {}, [[]]]


def _slots(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in keys:
        yield data, key
        yield from _slots(data[key])


@st.composite
def damaged_json(draw, document):
    """Return the document with a few parts dropped, replaced, or copied from elsewhere in it."""
    document = copy.deepcopy(document)
    for _ in range(draw(st.integers(1, 2))):
        slots = list(_slots(document))
        pick = st.integers(0, len(slots) - 1)
        (parent, key), (other, other_key) = slots[draw(pick)], slots[draw(pick)]
        match draw(st.integers(0, 2)):
            case 0:
                del parent[key]
            case 1:
                parent[key] = copy.deepcopy(other[other_key])
            case _:
                parent[key] = copy.deepcopy(draw(st.sampled_from(ODD)))
    return document
