"""Confidence intervals, significance tests and formatting for success rates."""

from functools import lru_cache

from scipy.stats import binomtest, fisher_exact


@lru_cache(4096)
def compute_wilson_interval(success_count: int, trial_count: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of the success rate."""
    # The interval does not depend on the tested rate, and the observed rate is quickest to test.
    test = binomtest(success_count, trial_count, success_count / trial_count)
    low, high = test.proportion_ci(method="wilson")
    return float(low), float(high)


def compute_p_value(successes_a: int, trials_a: int, successes_b: int, trials_b: int) -> float:
    """Return the two-sided p-value of Fisher's exact test that two success rates are equal."""
    table = [[successes_a, trials_a - successes_a], [successes_b, trials_b - successes_b]]
    return float(fisher_exact(table).pvalue)


def format_percent(fraction: float) -> str:
    """Format without the % sign, with the fewest decimals that avoid rounding to 0 or 100."""
    percent = round(100 * fraction, 4)
    decimals = next(n for n in range(5) if 0 < round(percent, n) < 100 or percent in (0, 100))
    return f"{percent:.{decimals}f}"
