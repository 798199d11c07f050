"""Killing the server or filling its disk loses no write that it has confirmed."""

import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest

from policy_runtime.policy.library import SHIPPED_BUNDLES_DIRECTORY
from server.storage.bundles import pack_bundle
from tests.support.api_helpers import UNATTENDED
from tests.support.job_harness import TINY_STUDENT, has_exited
from tests.support.polling import wait_until
from tests.support.server_process import PEGBOARD_EXECUTABLE, ServerProcess

PLAN = {"parts": [{"name": "hexagon-small"}], "policies": ["visuotactile"], "trials": 500}
JOB_CONFIG = {"parts": "cuboid", "score_episodes": 1, "student": TINY_STUDENT}
KILL_COUNT = int(os.environ.get("PEGBOARD_TEST_KILLS", 50))


def test_a_second_server_on_the_same_data_directory_is_refused(live_server):
    command = [PEGBOARD_EXECUTABLE, "serve", "--port", "0", "--data", live_server.data_directory]
    second_server = subprocess.run(command, capture_output=True, text=True)
    assert second_server.returncode == 2 and "Another Pegboard server" in second_server.stderr
    assert live_server.request_json("GET", "status")["state"] != "starting"


class WorkloadClient:
    """Keeps the cell and the job queue busy, and records every write that the server confirms."""

    def __init__(self, live_server, rng):
        self.live_server, self.rng, self.is_importing = live_server, rng, False
        self.trial_fields, self.policy_digests, self.job_ids = {}, {}, set()
        self.campaign_path = (
            f"campaigns/{live_server.request_json('POST', 'campaigns', PLAN)['id']}"
        )

    def start_work(self):
        request_json = self.live_server.request_json
        jobs = request_json("GET", "jobs")
        for job in jobs:
            if job["state"] == "failed":
                assert "killed" in job["cause"]
                request_json("POST", f"jobs/{job['id']}/resume")
        if all(job["state"] == "done" for job in jobs):
            self.job_ids.add(
                request_json("POST", "jobs", {"kind": "finetune", "config": JOB_CONFIG})["id"]
            )
        self.is_importing = self.rng.random() < 0.12
        # The first import takes seconds, so most kills would otherwise precede any confirmed one.
        if self.is_importing:
            self.import_policy()
        request_json("POST", f"{self.campaign_path}/resume", UNATTENDED)

    def run_until_disconnected(self):
        """Review trials and import policies until the server is killed."""
        live_server = self.live_server
        with suppress(httpx.TransportError):
            while True:
                for trial in live_server.request_json("GET", "trials?limit=2")["trials"]:
                    self._review_trial(trial)
                for job in live_server.request_json("GET", "jobs"):
                    if job["policy"]:
                        self.policy_digests.setdefault(job["policy"], None)
                if self.is_importing:
                    self.import_policy()
                time.sleep(0.1)

    def import_policy(self):
        data = pack_bundle(SHIPPED_BUNDLES_DIRECTORY / "point-cloud")
        name = f"p{len(self.policy_digests)}"
        entry = self.live_server.client.post(f"/api/library?name={name}", content=data).json()
        self.policy_digests[entry["name"]] = entry["digest"]

    def _review_trial(self, trial):
        expected_fields = self.trial_fields.setdefault(trial["id"], {"started": trial["started"]})
        if trial["outcome"] and "verdict" not in expected_fields:
            expected_fields["outcome"] = trial["outcome"]
            review = {"verdict": "failure", "note": f"note {self.rng.random()}"}
            self.live_server.request_json("PATCH", f"trials/{trial['id']}", review)
            expected_fields |= review

    def assert_nothing_lost(self):
        request_json = self.live_server.request_json
        stored_trials = {
            trial["id"]: trial for trial in request_json("GET", "trials?limit=1000")["trials"]
        }
        assert all(trial["outcome"] for trial in stored_trials.values())
        for trial_id, expected_fields in self.trial_fields.items():
            assert expected_fields.items() <= stored_trials[trial_id].items()
        library = {entry["name"]: entry for entry in request_json("GET", "library")}
        assert not any(entry["problem"] for entry in library.values())
        for name, digest in self.policy_digests.items():
            assert digest in (None, library[name]["digest"])
        assert self.job_ids <= {job["id"] for job in request_json("GET", "jobs")}
        assert request_json("GET", self.campaign_path)["state"] == "paused"
        assert not any(request_json("GET", "sim/truth")["twist"])


def find_job_processes(live_server):
    return [
        process
        for process in psutil.process_iter(["cwd"])
        if (process.info["cwd"] or "").startswith(str(live_server.data_directory))
    ]


@pytest.mark.long
def test_random_kills_lose_no_data_and_leak_no_resources(tmp_path):
    rng, initial_shared_memory = random.Random(0), set(Path("/dev/shm").iterdir())
    with ServerProcess(tmp_path) as live_server, ThreadPoolExecutor(1) as pool:
        workload = WorkloadClient(live_server, random.Random(1))
        for _ in range(KILL_COUNT):
            workload.start_work()
            workload_future = pool.submit(workload.run_until_disconnected)
            time.sleep(rng.uniform(0, 10))
            descendants = psutil.Process(live_server.process.pid).children(recursive=True)
            jobs = find_job_processes(live_server)
            other_processes = [process for process in descendants if process not in jobs]
            # Kill the server alone, or with some other processes, or with all, as a power cut does.
            kill_probability = rng.choice((0, 0, 0.5, 1))
            live_server.process.kill()
            for process in {*other_processes, *jobs}:
                if rng.random() < kill_probability:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            workload_future.result()
            wait_until(
                lambda other_processes=other_processes: all(map(has_exited, other_processes))
            )
            live_server.restart()
            workload.assert_nothing_lost()
        for trial_id in workload.trial_fields:
            response = live_server.client.get(f"/api/trials/{trial_id}/timeline")
            # A trial that was killed as it started has a row but no recording.
            assert (
                response.is_success
                or live_server.request_json("GET", f"trials/{trial_id}")["outcome"] == "fault"
            )
        workload.start_work()
        live_server.request_json("POST", "stop")
        wait_until(
            lambda: all(job["state"] == "done" for job in live_server.request_json("GET", "jobs"))
        )
    verdict_count = sum(
        "verdict" in expected_fields for expected_fields in workload.trial_fields.values()
    )
    policy_count, job_count = len(workload.policy_digests), len(workload.job_ids)
    print(f"{verdict_count} verdicts; {policy_count} policies; {job_count} jobs")
    assert verdict_count and workload.policy_digests
    assert not find_job_processes(live_server)
    assert set(Path("/dev/shm").iterdir()) <= initial_shared_memory


@pytest.mark.long
def test_a_full_disk_stops_the_arm_and_loses_no_data(tmp_path, small_disk):
    with ServerProcess(tmp_path) as live_server:
        live_server.reset_scene("ellipse-small", 3)
        live_server.click_parts()
        earlier_trial = live_server.wait_for_trial(live_server.start_trial())
        live_server.reset_scene("ellipse-small", 3)
        live_server.click_parts()
        trial_id = live_server.request_json("POST", "trials", UNATTENDED | {"speed": 0.25})["id"]
        wait_until(lambda: any(live_server.request_json("GET", "sim/truth")["twist"]))
        with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(2**20))
        wait_until(lambda: live_server.request_json("GET", "status")["state"] == "fault")
        assert live_server.is_arm_stationary()
        responses = [
            live_server.client.post("/api/trials", json=UNATTENDED),
            live_server.client.post("/api/jobs", json={"kind": "eval"}),
            live_server.client.post(
                "/api/library?name=p",
                content=pack_bundle(SHIPPED_BUNDLES_DIRECTORY / "point-cloud"),
            ),
            live_server.client.patch(f"/api/trials/{earlier_trial['id']}", json={"note": "x"}),
            live_server.client.get(f"/api/trials/{trial_id}/timeline"),
        ]
        assert [response.status_code for response in responses] == [409] * 5
        assert live_server.request_json("GET", f"trials/{earlier_trial['id']}") == earlier_trial

        (small_disk / "filler").unlink()
        live_server.request_json("POST", "fault/clear")
        assert live_server.request_json("GET", f"trials/{trial_id}")["outcome"] == "fault"
        assert live_server.request_json("GET", f"trials/{trial_id}/timeline")["frames"]
        assert live_server.wait_for_trial(live_server.start_trial())["outcome"] == "success"
