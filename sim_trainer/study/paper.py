"""The success rates in Table I of Azulay et al., "Visuotactile-Based Learning for Insertion with
Compliant Hands".
"""

from sim_trainer.assemblies.catalog import PAPER_PART_NAMES

_SUCCESS_PERCENTAGES = {
    "point-cloud": (80, 85, 65, 50, 80, 55, 80, 75, 65, 60, 70),
    "raw-touch": (70, 60, 50, 40, 60, 50, 70, 70, 65, 70, 65),
    "visuotactile": (95, 90, 85, 65, 80, 75, 85, 90, 85, 90, 80),
}
TRIAL_COUNT = 20
"""For each part and policy, on a real robot."""
SUCCESS_COUNTS = {
    variant: {
        part: percentage * TRIAL_COUNT // 100
        for part, percentage in zip(PAPER_PART_NAMES, percentages, strict=True)
    }
    for variant, percentages in _SUCCESS_PERCENTAGES.items()
}
