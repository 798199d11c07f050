"""Jobs on a real Ray cluster of two nodes, on loopback."""

import os
import select
import socket
import time

import psutil
import pytest

from policy_runtime.policy.bundle import load_bundle
from server.jobs.submission import ComputeTargets
from sim_trainer.learning.progress_log import read_progress_log
from tests.support.job_harness import TINY_STUDENT, TINY_TEACHER, has_exited, open_job_harness
from tests.support.polling import wait_until

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A head node with no CPUs, so that every job runs on the worker node."""
    home = tmp_path_factory.mktemp("home")
    # Without this file, the head node queries cloud metadata addresses, whatever its options.
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 1\n")
    with (
        pytest.MonkeyPatch.context() as patch,
        socket.create_server(("127.0.0.1", 0)) as proxy_listener,
    ):
        proxy = f"http://127.0.0.1:{proxy_listener.getsockname()[1]}"
        environment = {
            "HOME": str(home),
            # This keeps Ray's own traffic on loopback, whatever the system.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            # Ray sends one report even when usage statistics are disabled.
            "RAY_USAGE_STATS_REPORT_URL": "disabled:",
            "http_proxy": proxy,
            "https_proxy": proxy,
            "no_proxy": "127.0.0.1,localhost",
        }
        for name, value in environment.items():
            patch.setenv(name, value)
        from ray.cluster_utils import Cluster

        with socket.create_server(("127.0.0.1", 0)) as port_probe:
            port = port_probe.getsockname()[1]
        head_arguments = {"num_cpus": 0, "include_dashboard": False, "ray_client_server_port": port}
        ray_cluster = Cluster(initialize_head=True, head_node_args=head_arguments)
        ray_cluster.add_node(num_cpus=2)
        ray_cluster.client_address = f"ray://127.0.0.1:{port}"
        yield ray_cluster
        ray_cluster.shutdown()
        # Any HTTP request to another host would have reached the proxy.
        assert not select.select([proxy_listener], [], [], 0)[0], proxy_listener.accept()[0].recv(
            200
        )


@pytest.fixture
def harness(cluster, tmp_path):
    with open_job_harness(
        tmp_path, ComputeTargets(cluster_addresses={"lab": cluster.client_address})
    ) as harness:
        yield harness


def find_remote_process():
    """Return the job's process on the worker node, identified by its working directory."""
    for process in psutil.Process(os.getpid()).children(recursive=True):
        if (
            not has_exited(process)
            and process.cmdline()[-1:] == ["sim_trainer.jobs"]
            and "pegboard-job-" in process.cwd()
        ):
            return process


def test_a_job_whose_node_is_killed_resumes_from_its_checkpoint_on_another(cluster, harness):
    config = {"parts": "cuboid", "score_episodes": 1, "teacher": TINY_TEACHER}
    job_id = harness.submit_job(
        "train", config | {"student": TINY_STUDENT | {"rounds": 60}}, cluster="lab"
    )
    job_directory = harness.jobs.get_directory(job_id)
    harness.poll_job(job_id)
    wait_until(
        lambda: any(
            record["stage"] == "student" for record in read_progress_log(job_directory / "run")
        )
    )
    first_process = find_remote_process()
    teacher_checkpoint = (job_directory / "run" / "teacher.checkpoint.safetensors").read_bytes()
    cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
    wait_until(lambda: has_exited(first_process))
    cluster.add_node(num_cpus=2)

    job, log = harness.wait_for_job(job_id), (job_directory / "log.txt").read_text()
    assert job.state == "done" and "The worker was lost" in log
    assert log.count("Teacher 1 of 2") == 1 and "Student 60 of 60" in log
    assert (
        job_directory / "run" / "teacher.checkpoint.safetensors"
    ).read_bytes() == teacher_checkpoint
    assert list(load_bundle(harness.policies.find_directory(job.policy)).manifest.scores) == [
        "cuboid"
    ]
    assert (job_directory / "run" / "clip.webp").exists() and any(
        (job_directory / "run" / "curves").iterdir()
    )


def test_cancelling_kills_the_process_on_the_node(harness):
    job_id = harness.submit_job(
        "teacher", {"teacher": TINY_TEACHER | {"iterations": 100_000}}, cluster="lab"
    )
    wait_until(
        lambda: (
            harness.poll_job(job_id).cause
            or read_progress_log(harness.jobs.get_directory(job_id) / "run")
        )
    )
    assert harness.poll_job(job_id).cause is None
    process, cancel_time = find_remote_process(), time.monotonic()
    harness.queue.cancel_job(job_id)
    wait_until(lambda: has_exited(process))
    assert time.monotonic() - cancel_time < 2
