import pytest

from apibank.env.apis.toolkits import everyday, planning
from apibank.ui.kit.api_form import call_from


@pytest.mark.parametrize(
    ("typed", "taken"),
    [("85,000", 85000), (" 1,250,000.5", 1250000.5), ("85000", 85000), ("1,5", "1,5"), ("0,500", "0,500")],
)
def test_a_number_field_takes_thousands_separators_and_leaves_a_decimal_comma_for_the_api_to_refuse(typed, taken):
    assert call_from(planning.tools["TaxCalculator"], {"salary": typed}).arguments == {"salary": taken}


def test_a_text_field_keeps_its_commas():
    assert call_from(everyday.tools["Wiki"], {"keyword": "85,000"}).arguments == {"keyword": "85,000"}
