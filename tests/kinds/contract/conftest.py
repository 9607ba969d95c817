import pytest

from tests.kinds.contract.cases import CASES


@pytest.fixture(params=CASES.values(), ids=CASES)
def case(request):
    return request.param
