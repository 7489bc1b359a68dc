import pytest

from simulation import BOOTSTRAP, SCENARIOS, rates

# With 300 repeats a true rate of 95 % has a standard error of 1.3 points.
REPEATS = 300
SLOW = ["Mean of 7 corpora", "The same, and those 2 differ twice as much", "Spearman, 10 speakers"]
# The docs state this limit: nothing can learn from two speakers how much their corpus varies.
BEYOND_REACH = ["The same, and they differ four times as much"]


@pytest.mark.parametrize("name", [name for name in SCENARIOS if name not in SLOW + BEYOND_REACH])
def test_intervals_cover_and_tests_hold_their_level(name):
    coverage, false_alarms = rates(SCENARIOS[name], REPEATS)
    assert 91.5 <= coverage < 100
    assert false_alarms <= 8.5


def test_the_simulation_catches_a_percentile_bootstrap():
    coverage, false_alarms = rates(BOOTSTRAP["Percentile bootstrap of UA, 5 speakers"], REPEATS)
    assert coverage < 90
    assert false_alarms > 10
