"""Campaign plans that the page offers as presets."""

from policy_runtime.policy.library import DEFAULT_POLICY
from server.messages.campaigns import CampaignPart, Plan
from sim_trainer.assemblies.catalog import PAPER_PART_NAMES

PRESETS = [
    Plan(
        name="Table I",
        parts=[CampaignPart(name=name) for name in PAPER_PART_NAMES],
        policies=["point-cloud", DEFAULT_POLICY],
        trials=20,
        # A new grasp for each trial makes each one a standard trial.
        grasp_every=1,
    )
]
