"""Running one trial on a live server."""

from tests.support.polling import wait_until
from tests.support.server_process import ServerProcess

TINY_TRIAL_DURATION_S = 1.0


def record_trial(server: ServerProcess, max_duration_s: float | None, speed: float = 1) -> int:
    """Click both parts, run a trial, and return its id once it has ended.

    Args:
        max_duration_s: The trial is stopped after this much cell time. None lets it finish.
        speed: The fraction of the guard's speed limits.
    """
    server.click_parts()
    trial_id = server.request_json("POST", "trials", {"unattended": True, "speed": speed})["id"]

    def is_stop_due() -> bool:
        status = server.request_json("GET", "status")
        elapsed_s = status["trial"]["elapsed"] if status["trial"] else 0
        return status["state"] != "running" or elapsed_s >= (max_duration_s or 0)

    if max_duration_s is not None:
        wait_until(is_stop_due)
        server.request_json("POST", "stop")
    server.wait_for_trial(trial_id)
    return trial_id
