"""Creates, resumes, pauses and cancels campaigns. At most one runs at a time."""

import asyncio
import logging
from contextlib import suppress

from policy_runtime.errors import PegboardError
from server.campaigns.runner import CampaignRunner
from server.cell.authorization import MotionAuthorization
from server.cell.blockers import Operation
from server.cell.interface import CellCapabilities
from server.errors import InvalidInputError
from server.messages.campaigns import Campaign, CampaignState, Plan
from server.services.operation_gate import OperationGate
from server.services.policy_selection import PolicySelectionService
from server.storage.campaigns import CampaignRepository
from server.storage.parts import PartRepository

logger = logging.getLogger(__name__)


class CampaignService:
    """Owns each campaign's state. `CampaignRunner` performs the steps of the running one."""

    def __init__(
        self,
        capabilities: CellCapabilities,
        gate: OperationGate,
        policy_selection: PolicySelectionService,
        runner: CampaignRunner,
        campaign_repository: CampaignRepository,
        part_repository: PartRepository,
    ) -> None:
        self._capabilities = capabilities
        self._gate = gate
        self._policy_selection = policy_selection
        self._runner = runner
        self._campaigns = campaign_repository
        self._parts = part_repository
        self._current = next(iter(campaign_repository.list_newest(1)), None)
        self._task: asyncio.Task[None] | None = None
        self._transition_lock = asyncio.Lock()
        """Makes reading a campaign's state and changing it atomic."""
        self._unstored_states: dict[int, tuple[CampaignState, str]] = {}
        """By campaign id: the state and message that the database refused, as on a full disk."""

    @property
    def current_campaign(self) -> Campaign | None:
        """The campaign that is running, or else the one that last ran or was created."""
        return self._current

    @property
    def is_running(self) -> bool:
        return self._task is not None

    def require_not_running(self) -> None:
        if self.is_running:
            raise PegboardError("A campaign is running. Pause it first, or press Stop.")

    async def wait_until_stopped(self, timeout_s: float) -> None:
        if self._task:
            await asyncio.wait([self._task], timeout=timeout_s)

    async def create_campaign(self, plan: Plan) -> Campaign:
        """Store a paused campaign, with the digests of its policies and custom parts."""
        part_digests = {} if plan.by_hand else await self._resolve_part_digests(plan)
        digests = {name: await self._policy_selection.load_policy(name) for name in plan.policies}
        await self._policy_selection.reload_selected_policy()
        campaign = await asyncio.to_thread(
            self._campaigns.add_campaign, plan, digests, part_digests
        )
        if not self.is_running:
            self._current = campaign
        return campaign

    async def get_campaign(self, campaign_id: int) -> Campaign:
        stored = await asyncio.to_thread(self._campaigns.get_campaign, campaign_id)
        return self._overlay_live_state(stored)

    async def list_campaigns(self, limit: int) -> list[Campaign]:
        """Return the newest `limit` campaigns, newest first."""
        stored = await asyncio.to_thread(self._campaigns.list_newest, limit)
        return [self._overlay_live_state(campaign) for campaign in stored]

    async def resume_campaign(
        self, campaign_id: int, authorization: MotionAuthorization, is_unattended: bool
    ) -> Campaign:
        """Run a paused campaign in the background. `authorization` covers all of its motions."""
        async with self._transition_lock:
            self.require_not_running()
            campaign = await self.get_campaign(campaign_id)
            self._require_resumable(campaign)
            authorization.raise_if_revoked()
            self._runner.cancel_pause_request()
            self._unstored_states.pop(campaign_id, None)
            self._current = campaign = campaign.model_copy(
                update={
                    "state": "running",
                    "message": "Getting ready.",
                    "unattended": is_unattended,
                }
            )
            self._task = asyncio.create_task(self._run_campaign(campaign, authorization))
            return campaign

    async def pause_campaign(self, campaign_id: int) -> Campaign:
        """Pause once the current trial or move has ended."""
        if self._current and self._current.id == campaign_id and self.is_running:
            self._runner.request_pause()
            self._set_message("It will pause after this step.")
        return await self.get_campaign(campaign_id)

    async def cancel_campaign(self, campaign_id: int) -> Campaign:
        async with self._transition_lock:
            state = (await self.get_campaign(campaign_id)).state
            if state != "paused":
                raise PegboardError(
                    f"Campaign {campaign_id} is {state}. Only a paused one can be cancelled."
                )
            campaign = await asyncio.to_thread(
                self._campaigns.set_state, campaign_id, "cancelled", "It was ended."
            )
            self._unstored_states.pop(campaign_id, None)
            if self._current and self._current.id == campaign_id:
                self._current = campaign
            return campaign

    async def synchronize_with_storage(self) -> None:
        """Retry refused writes, and reload the current campaign's counts.

        Call this after trials have changed, or after a storage fault has been cleared.
        """
        async with self._transition_lock:
            for campaign_id, (state, message) in list(self._unstored_states.items()):
                await self._store_state(campaign_id, state, message)
            if self._current:
                campaign = await self.get_campaign(self._current.id)
                if self._current.id == campaign.id:
                    self._current = campaign

    async def _resolve_part_digests(self, plan: Plan) -> dict[str, str]:
        """Check that the cell can load each part, and return the digests of the custom ones."""
        if not self._capabilities.supports_auto_load:
            raise InvalidInputError(
                "A cell with real devices cannot load itself. Load the parts by hand."
            )
        digests = {}
        for part in plan.parts:
            try:
                _, digest = await asyncio.to_thread(self._parts.find_part_and_digest, part.name)
            except PegboardError as error:
                raise InvalidInputError(f"{error} Or load the parts by hand.") from None
            if digest:
                digests[part.name] = digest
        return digests

    def _overlay_live_state(self, stored: Campaign) -> Campaign:
        """Apply the state that is held in memory, which is newer than the stored one."""
        if self._current and self._current.id == stored.id:
            live_fields = self._current.model_dump(include={"state", "message", "unattended"})
            return stored.model_copy(update=live_fields)
        state, message = self._unstored_states.get(stored.id, (stored.state, stored.message))
        return stored.model_copy(update={"state": state, "message": message})

    def _require_resumable(self, campaign: Campaign) -> None:
        if campaign.state != "paused":
            raise PegboardError(
                f"Campaign {campaign.id} is {campaign.state}, so it cannot be resumed."
            )
        if not (campaign.plan.by_hand or self._capabilities.supports_auto_load):
            raise PegboardError(
                f"Campaign {campaign.id} was made for the simulated cell, so it cannot run here."
            )
        self._gate.require_allowed(Operation.RESUME_CAMPAIGN)

    async def _run_campaign(self, campaign: Campaign, authorization: MotionAuthorization) -> None:
        logger.info("Campaign %d is running", campaign.id)
        state: CampaignState = "paused"
        message = "It ended unexpectedly. See the server's terminal."
        try:
            await asyncio.to_thread(self._campaigns.mark_running, campaign.id, campaign.unattended)
            await self._runner.run_campaign(
                campaign, authorization, self._set_message, self.synchronize_with_storage
            )
        except PegboardError as error:
            message = str(error)
        finally:
            await self._policy_selection.reload_selected_policy()
            async with self._transition_lock:
                with suppress(PegboardError):
                    campaign = await self.get_campaign(campaign.id)
                if campaign.done == campaign.total:
                    state, message = "done", "All its trials have been run."
                await self._store_state(campaign.id, state, message)
                self._current = campaign.model_copy(update={"state": state, "message": message})
                self._task = None
            logger.info("Campaign %d is %s: %s", campaign.id, state, message)

    async def _store_state(self, campaign_id: int, state: CampaignState, message: str) -> None:
        """Store the state, or keep it in memory for `synchronize_with_storage` to retry."""
        self._unstored_states[campaign_id] = state, message
        with suppress(PegboardError):
            await asyncio.to_thread(self._campaigns.set_state, campaign_id, state, message)
            del self._unstored_states[campaign_id]

    def _set_message(self, message: str) -> None:
        if self._current:
            self._current = self._current.model_copy(update={"message": message})
