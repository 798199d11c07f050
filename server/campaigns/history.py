"""Edits stored trials and campaigns, and updates the copies that the status shows."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from server.campaigns.service import CampaignService
from server.messages.campaigns import Campaign
from server.messages.trials import Review, Trial
from server.services.trial_records import TrialRecordService
from server.storage.campaigns import CampaignRepository
from server.storage.trials import TrialRepository

T = TypeVar("T")


class HistoryEditor:
    """The changes that can affect the last trial or the current campaign's counts."""

    def __init__(
        self,
        trial_repository: TrialRepository,
        campaign_repository: CampaignRepository,
        trial_records: TrialRecordService,
        campaigns: CampaignService,
    ) -> None:
        self._trial_repository = trial_repository
        self._campaign_repository = campaign_repository
        self._trial_records = trial_records
        self._campaigns = campaigns

    async def review_trial(self, trial_id: int, review: Review) -> Trial:
        return await self._apply(lambda: self._trial_repository.review_trial(trial_id, review))

    async def set_binned(self, trial_id: int, is_binned: bool) -> Trial:
        return await self._apply(lambda: self._trial_repository.set_binned(trial_id, is_binned))

    async def empty_bin(self) -> None:
        await self._apply(self._trial_repository.empty_bin)

    async def reveal_campaign(self, campaign_id: int) -> Campaign:
        # The repository checks the stored state, which may still be waiting to be written.
        await self._campaigns.synchronize_with_storage()
        return await self._apply(lambda: self._campaign_repository.reveal_campaign(campaign_id))

    async def _apply(self, change: Callable[[], T]) -> T:
        result = await asyncio.to_thread(change)
        await self._trial_records.reload_last_trial()
        await self._campaigns.synchronize_with_storage()
        return result
