"""Routes that select the masks of the object and the socket."""

from fastapi import APIRouter, Response

from policy_runtime.errors import PegboardError
from server.api.dependencies import (
    AFTER_MOTION_CLEANUP,
    REQUIRE_CONTROL,
    AnnotationsDep,
    CampaignsDep,
    OwnershipDep,
    PathId,
    StatusDep,
    StreamHubDep,
    TrackingDep,
    ViewerId,
)
from server.messages.cell import Status
from server.messages.masks import Annotation, Prompt, Selection

router = APIRouter(prefix="/annotations")


@router.post("", dependencies=REQUIRE_CONTROL)
async def open_annotation(
    tracking: TrackingDep,
    annotations: AnnotationsDep,
    campaigns: CampaignsDep,
    ownership: OwnershipDep,
    stream_hub: StreamHubDep,
    viewer_id: ViewerId = None,
) -> Annotation:
    """Captures a camera frame, with the masks that are being tracked.

    Replaces any open annotation, but a page needs control to replace that of another connected
    page.
    """
    campaigns.require_not_running()
    editor = stream_hub.find_viewer(annotations.owner_id)
    if viewer_id and editor and editor.id != viewer_id and ownership.get_status().holder is None:
        raise PegboardError(
            f"Page {editor.number} is editing the masks. Press Accept or Cancel on that page, or "
            "press Take control to discard its edits."
        )
    return await tracking.open_annotation(viewer_id)


@router.get("/{id}", dependencies=AFTER_MOTION_CLEANUP)
async def read_annotation(annotations: AnnotationsDep, annotation_id: PathId) -> Annotation:
    return annotations.get_annotation(annotation_id)


@router.delete("/{id}", status_code=204, dependencies=REQUIRE_CONTROL)
async def discard_annotation(annotations: AnnotationsDep, annotation_id: PathId) -> None:
    annotations.discard_annotation(annotation_id)


@router.get("/{id}/image", response_class=Response, dependencies=AFTER_MOTION_CLEANUP)
def read_annotation_image(annotations: AnnotationsDep, annotation_id: PathId) -> Response:
    """Returns the captured frame as a JPEG image."""
    return Response(annotations.render_jpeg(annotation_id), media_type="image/jpeg")


@router.put("/{id}/object", dependencies=REQUIRE_CONTROL)
async def select_object(
    annotations: AnnotationsDep, annotation_id: PathId, prompt: Prompt
) -> Selection:
    """Replaces the object's prompt, and returns its mask."""
    return await annotations.select_mask(annotation_id, "object", prompt)


@router.put("/{id}/socket", dependencies=REQUIRE_CONTROL)
async def select_socket(
    annotations: AnnotationsDep, annotation_id: PathId, prompt: Prompt
) -> Selection:
    """Replaces the socket's prompt, and returns its mask."""
    return await annotations.select_mask(annotation_id, "socket", prompt)


@router.post("/{id}/accept", dependencies=REQUIRE_CONTROL)
async def accept_annotation(
    tracking: TrackingDep, campaigns: CampaignsDep, status_builder: StatusDep, annotation_id: PathId
) -> Status:
    """Starts tracking both masks, and closes the annotation."""
    campaigns.require_not_running()
    await tracking.accept_annotation(annotation_id)
    return status_builder.build_status()
