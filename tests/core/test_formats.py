import pytest
import rfc8785
from hypothesis import example, given
from hypothesis import strategies as st

from core.formats import canonical

texts = st.text('az09.e,]}"\\\n\x7fī\ufb01\U0001f0a1', max_size=6)
scalars = st.none() | st.booleans() | st.integers(1 - 2**53, 2**53 - 1) | st.floats(-1e300, 1e300) | texts
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=8)


@given(st.dictionaries(texts, values))
@example({"\U0001f0a1": 1, "\ufb01": 2})  # UTF-16 puts these in the other order
@example({"a": [1.0, 1e16, 1e-7, -0.0]})
@example({"ascii": "".join(map(chr, range(128)))})
def test_canonical_text_is_rfc_8785(content):
    assert canonical(content).encode() == rfc8785.dumps(content)


def test_a_number_that_javascript_would_round_is_refused():
    with pytest.raises(TypeError):
        canonical({"amount": 2**53})
