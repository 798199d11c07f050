"""Routes that create and run campaigns."""

from fastapi import APIRouter

from server.api.dependencies import (
    ACQUIRE_CONTROL,
    AFTER_MOTION_CLEANUP,
    REQUIRE_CONTROL,
    AuthorizerDep,
    CampaignsDep,
    HistoryEditorDep,
    PathId,
    ViewerId,
)
from server.campaigns.presets import PRESETS
from server.messages.campaigns import Campaign, Plan
from server.messages.trials import Attendance

router = APIRouter(prefix="/campaigns")
MAX_LISTED_CAMPAIGNS = 500


@router.post("", dependencies=ACQUIRE_CONTROL)
async def create_campaign(campaigns: CampaignsDep, plan: Plan) -> Campaign:
    """Creates a paused campaign. Nothing moves until it is resumed."""
    return await campaigns.create_campaign(plan)


@router.get("", dependencies=AFTER_MOTION_CLEANUP)
async def list_campaigns(campaigns: CampaignsDep) -> list[Campaign]:
    """Lists the newest 500 campaigns."""
    return await campaigns.list_campaigns(MAX_LISTED_CAMPAIGNS)


@router.get("/presets")
async def list_campaign_presets() -> list[Plan]:
    """Lists plans that the simulated cell runs unchanged. The first is the paper's Table I."""
    return PRESETS


@router.get("/{id}", dependencies=AFTER_MOTION_CLEANUP)
async def read_campaign(campaigns: CampaignsDep, campaign_id: PathId) -> Campaign:
    return await campaigns.get_campaign(campaign_id)


@router.post("/{id}/resume")
async def resume_campaign(
    authorizer: AuthorizerDep,
    campaigns: CampaignsDep,
    campaign_id: PathId,
    attendance: Attendance | None = None,
    viewer_id: ViewerId = None,
) -> Campaign:
    """Starts or continues a paused campaign. The arm moves."""
    attendance = attendance or Attendance()
    authorization = authorizer.authorize_motion(attendance, viewer_id)
    return await campaigns.resume_campaign(campaign_id, authorization, attendance.unattended)


@router.post("/{id}/pause", dependencies=REQUIRE_CONTROL)
async def pause_campaign(campaigns: CampaignsDep, campaign_id: PathId) -> Campaign:
    """Pauses the campaign once its current trial or move has ended."""
    return await campaigns.pause_campaign(campaign_id)


@router.post("/{id}/cancel", dependencies=REQUIRE_CONTROL)
async def cancel_campaign(campaigns: CampaignsDep, campaign_id: PathId) -> Campaign:
    """Ends a paused campaign permanently. Its trials are kept."""
    return await campaigns.cancel_campaign(campaign_id)


@router.post("/{id}/reveal", dependencies=AFTER_MOTION_CLEANUP)
async def reveal_campaign(history: HistoryEditorDep, campaign_id: PathId) -> Campaign:
    """Shows which policy ran each trial of a blinded campaign that has ended."""
    return await history.reveal_campaign(campaign_id)
