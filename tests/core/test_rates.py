from itertools import cycle, islice
from uuid import uuid4

import pytest
from rest_framework.exceptions import Throttled

from core.api import rates


@pytest.mark.parametrize("processes", [1, 4])
def test_counting_in_arrears_lets_the_limit_through_and_no_more(processes, monkeypatch):
    """Each process is played by a local count of its own."""
    counts, caller, passed = cycle([rates._LocalCount() for _ in range(processes)]), uuid4().hex, 0
    monkeypatch.setattr(rates, "_local_count", lambda caller, rate: next(counts))
    with pytest.raises(Throttled):
        for _ in range(2000):
            rates.count_request(caller=caller, rate="1000/day")
            passed += 1
    assert passed == 1000
    assert all(count.allowance == 0 for count in islice(counts, processes))
