"""Bundle digests, score labels, and deleting policies and jobs."""

import io
import json
import shutil
import zipfile

import pytest

from policy_runtime.errors import PegboardError
from policy_runtime.policy.bundle import load_bundle, save_bundle
from policy_runtime.policy.library import (
    MANIFEST_FILENAME,
    SHIPPED_BUNDLES_DIRECTORY,
    TEACHER_FILENAME,
    WEIGHTS_FILENAME,
    list_bundles,
    read_manifest,
)
from policy_runtime.policy.onnx_model import load_onnx_model
from policy_runtime.version import get_version
from server.errors import NotFoundError
from server.jobs.score_labels import add_score_labels
from server.jobs.submission import ComputeTargets
from server.services.policy_library import build_policy_entry
from server.storage.bundles import pack_bundle, unpack_bundle
from server.storage.policies import PolicyLibrary
from server.workers.assets import AssetWorker
from sim_trainer.assemblies.custom.description import CustomPart
from sim_trainer.jobs.schema import JOB_LOG_FILE, JOB_RESULT_FILE, RUN_DIRECTORY, JobResult
from tests.support.job_harness import open_job_harness

SCORES = {"key": {"episodes": 2, "successes": 1}}


@pytest.fixture
def harness(tmp_path):
    with open_job_harness(tmp_path / "data", ComputeTargets()) as harness:
        yield harness


@pytest.fixture
def policy_directory(harness):
    return harness.policies.find_directory(
        harness.policies.install_bundle(SHIPPED_BUNDLES_DIRECTORY / "visuotactile", "mine")
    )


def update_manifest(directory, **changes):
    manifest = json.loads((directory / MANIFEST_FILENAME).read_text())
    (directory / MANIFEST_FILENAME).write_text(json.dumps(manifest | changes))


def zero_second_half(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def make_part(width_mm):
    outline = [(x * width_mm / 2, y * 20) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return CustomPart(name="key", outline_mm=outline, length_mm=76, clearance_mm=0.5)


def finish_job(harness, job_id, **result):
    """Write what the job's process would, and let the queue collect it."""
    content = JobResult(scores=SCORES, **result).model_dump_json()
    (harness.jobs.get_directory(job_id) / JOB_RESULT_FILE).write_text(content)
    harness.jobs.set_state(job_id, state="running")
    assert harness.poll_job(job_id).state == "done"


@pytest.mark.parametrize("name", list_bundles(SHIPPED_BUNDLES_DIRECTORY))
def test_shipped_scores_belong_to_the_shipped_weights(harness, name):
    (sheet,) = build_policy_entry(SHIPPED_BUNDLES_DIRECTORY / name, harness.data_directory).sheets
    assert sheet.verified and sheet.trials == "standard trials"


@pytest.mark.parametrize("file_name", [WEIGHTS_FILENAME, TEACHER_FILENAME])
def test_a_file_corrupted_after_export_is_refused(policy_directory, tmp_path, file_name):
    update_manifest(policy_directory, weights_digest=None, scores_digest=None)
    with zipfile.ZipFile(io.BytesIO(pack_bundle(policy_directory))) as archive:
        archive.extractall(tmp_path / "exported")
    zero_second_half(tmp_path / "exported" / file_name)
    with pytest.raises(PegboardError, match=f"{file_name} does not have the SHA-256"):
        AssetWorker().check_bundle(tmp_path / "exported")


def test_corrupted_weights_are_never_run_scored_or_exported(harness, policy_directory):
    zero_second_half(policy_directory / WEIGHTS_FILENAME)
    entry = build_policy_entry(policy_directory, harness.data_directory)
    assert "SHA-256" in entry.problem and not entry.sheets
    for read_bundle in (load_bundle, load_onnx_model, pack_bundle):
        with pytest.raises(PegboardError, match="SHA-256"):
            read_bundle(policy_directory)
    with pytest.raises(PegboardError, match="SHA-256"):
        harness.submit_job("eval", {"policy": "mine"})


def test_scores_are_omitted_after_the_weights_change(harness, policy_directory):
    bundle = load_bundle(policy_directory)
    bundle.network.state_dict()["embed.bias"][0] += 1
    save_bundle(policy_directory, bundle.manifest, bundle.network)
    entry = build_policy_entry(policy_directory, harness.data_directory)
    assert (entry.problem, entry.sheets, entry.version) == (None, [], get_version())


def test_scores_without_a_digest_stay_unverified_after_an_export(
    harness, policy_directory, tmp_path
):
    update_manifest(policy_directory, weights_digest=None, scores_digest=None)
    unpack_bundle(io.BytesIO(pack_bundle(policy_directory)), tmp_path / "imported")
    (sheet,) = build_policy_entry(tmp_path / "imported", harness.data_directory).sheets
    assert sheet.scores and not sheet.verified
    assert harness.policies.install_bundle(tmp_path / "imported", "mine") == "mine"


def test_scores_name_their_differences_from_the_standard_trial(harness, policy_directory):
    sensors = {"camera_bearing_degrees": 50, "camera_distance": [0.4, 0.46]}
    update_manifest(policy_directory, training={"sensors": sensors})
    cell_description = "non-standard trials (camera at bearing 50°, elevation 33°, 0.4–0.46 m)"
    assert (
        build_policy_entry(policy_directory, harness.data_directory).sheets[0].trials
        == cell_description
    )
    for kind, config, expected in [
        ("eval", {}, "standard trials"),
        ("eval", {"policy": "mine"}, cell_description),
        ("eval", {"clearance_mm": 2}, "non-standard trials (clearance 2 mm)"),
        ("finetune", {"sensors": sensors}, cell_description),
        ("study", {"sensors": sensors}, cell_description),
        ("train", {"sensors": {"camera_swing_degrees": 3}}, "standard trials"),
    ]:
        job = harness.jobs.get_job(harness.submit_job(kind, config))
        assert add_score_labels(job, harness.data_directory).trials == expected


def test_scores_of_a_replaced_part_are_labelled_with_its_digest(harness):
    part_id = harness.data_directory.parts.add_part(old_part := make_part(30))
    job_id = harness.submit_job("finetune", {"parts": "key"}, name="tuned")
    shutil.copytree(
        SHIPPED_BUNDLES_DIRECTORY / "point-cloud",
        harness.jobs.get_directory(job_id) / RUN_DIRECTORY,
    )
    finish_job(harness, job_id)
    directory = harness.policies.find_directory("tuned")
    evaluation_id = harness.submit_job("eval", {"parts": "key", "policy": "tuned"})
    finish_job(harness, evaluation_id, digest=read_manifest(directory).weights_digest)

    def get_labels():
        return [
            sheet.part_labels
            for sheet in build_policy_entry(directory, harness.data_directory).sheets
        ]

    assert get_labels() == [{}, {}]
    harness.data_directory.parts.delete_part(part_id)
    harness.data_directory.parts.add_part(make_part(45))
    harness.queue.delete_job(job_id)
    assert get_labels() == [{"key": f"key ({old_part.digest[:6]})"}] * 2


def test_only_a_job_that_has_ended_is_deleted_and_its_id_is_not_reused(harness):
    job_id = harness.submit_job("eval")
    with pytest.raises(PegboardError, match="Cancel it before"):
        harness.queue.delete_job(job_id)
    harness.queue.cancel_job(job_id)
    harness.queue.delete_job(job_id)
    assert not harness.jobs.get_directory(job_id).exists()
    with pytest.raises(NotFoundError):
        harness.jobs.get_job(job_id)
    assert harness.submit_job("eval") == job_id + 1


def test_a_new_job_preserves_an_orphaned_directory_with_its_id(harness):
    (directory := harness.jobs.get_directory(1)).mkdir(parents=True)
    (directory / JOB_LOG_FILE).write_text("an hour of training")
    assert harness.submit_job("eval") == 1
    (orphan,) = directory.parent.glob("1.orphaned-*")
    assert (orphan / JOB_LOG_FILE).read_text() == "an hour of training"


def test_a_shipped_selected_or_initial_policy_is_not_deleted(harness, policy_directory):
    with pytest.raises(PegboardError, match="ships with Pegboard"):
        harness.policies.delete_policy("point-cloud")
    with pytest.raises(PegboardError, match="was started with"):
        PolicyLibrary(harness.data_directory.path, str(policy_directory)).delete_policy("mine")
    harness.policies.selected_directory = policy_directory
    with pytest.raises(PegboardError, match="selected for trials"):
        harness.policies.delete_policy("mine")
    assert (policy_directory / WEIGHTS_FILENAME).is_file()


def test_deleting_a_linked_policy_keeps_the_target(harness, policy_directory):
    policy_directory.with_name("link").symlink_to(policy_directory)
    harness.policies.delete_policy("link")
    assert (
        "link" not in harness.policies.list_directories()
        and (policy_directory / WEIGHTS_FILENAME).is_file()
    )


@pytest.mark.long
def test_a_deleted_policy_name_can_be_reused_for_other_weights(live_server):
    def import_and_run(shipped_name):
        content = pack_bundle(SHIPPED_BUNDLES_DIRECTORY / shipped_name)
        entry = live_server.client.post("/api/library?name=reused", content=content).json()
        live_server.request_json("PUT", "policy", {"name": entry["name"]})
        live_server.reset_scene()
        live_server.click_parts()
        trial_id = live_server.start_trial()
        live_server.request_json("POST", "stop")
        live_server.request_json("PUT", "policy", {"name": "visuotactile"})
        assert (entry["name"], entry["digest"]) == (
            "reused",
            live_server.wait_for_trial(trial_id)["policy_digest"],
        )

    live_server.reset_scene()
    import_and_run("point-cloud")
    plan = {"parts": [{"name": "cylinder"}], "policies": ["reused"], "trials": 1}
    campaign_id = live_server.request_json("POST", "campaigns", plan)["id"]
    response = live_server.client.delete("/api/library?name=reused")
    assert response.status_code == 409 and f"Campaign {campaign_id} needs" in response.text
    live_server.request_json("POST", f"campaigns/{campaign_id}/cancel")
    live_server.request_json("DELETE", "library?name=reused")
    assert not (live_server.data_directory / "policies/reused").exists()
    import_and_run("visuotactile")
    live_server.request_json("DELETE", "library?name=reused")
