"""A real `pegboard serve` subprocess, with an authenticated HTTP client."""

import os
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import httpx
import numpy as np

from tests.support.polling import WAIT_TIMEOUT_S, wait_until

PEGBOARD_EXECUTABLE = str(Path(sys.executable).with_name("pegboard"))


class ServerProcess:
    """Starts the server on a free loopback port, and stops it on leaving a `with` block.

    Args:
        directory: Receives the server's data directory and its standard error.
        options: Further arguments for `pegboard serve`.
        environment: Variables to add. A PYTHONPATH here precedes the inherited one.
    """

    def __init__(
        self, directory: Path, *options: str, environment: dict[str, str] | None = None
    ) -> None:
        self.data_directory, self.log_path = directory / "data", directory / "server.log"
        self.token, self.port = secrets.token_hex(16), 0
        self._options, self._environment = options, environment or {}
        self.start()
        self.url = f"http://127.0.0.1:{self.port}"
        self.socket_url = f"ws://127.0.0.1:{self.port}/api/stream"
        self.headers = {"Authorization": f"Bearer {self.token}"}
        self.client = httpx.Client(
            base_url=self.url, headers=self.headers, timeout=WAIT_TIMEOUT_S, trust_env=False
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.client.close()
        self.stop()

    def start(self) -> None:
        """Start the process, and wait until it prints the operator's `link`."""
        arguments = ["--port", str(self.port), "--data", str(self.data_directory), *self._options]
        environment = os.environ | self._environment | {"PEGBOARD_TOKEN": self.token}
        if "PYTHONPATH" in self._environment and "PYTHONPATH" in os.environ:
            environment["PYTHONPATH"] += os.pathsep + os.environ["PYTHONPATH"]
        with self.log_path.open("a") as log_file:
            self.process = subprocess.Popen(
                [PEGBOARD_EXECUTABLE, "serve", *arguments],
                env=environment,
                stdout=subprocess.PIPE,
                stderr=log_file,
                text=True,
                process_group=0,
            )
        for line in self.process.stdout or ():
            if line.startswith("Open "):
                self.link = line.split()[1]
                self.port = httpx.URL(self.link).port or 0
                return
        raise RuntimeError(f"The server did not start:\n{self.log_path.read_text()}")

    def stop(self) -> None:
        """Send SIGINT to the server's whole process group, as Ctrl-C does, and wait for exit."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGINT)
        self.process.communicate(timeout=WAIT_TIMEOUT_S)

    def restart(self) -> None:
        """Restart with the same port, token and data directory."""
        self.stop()
        self.start()

    def request_json(self, method: str, path: str, body: Any = None) -> Any:
        """Send a request to `/api/PATH`, and return the decoded body. Raise on an error status."""
        response = self.client.request(method, f"/api/{path}", json=body)
        if response.is_error:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text}")
        return response.json() if response.content else None

    def reset_scene(self, part: str = "cylinder", seed: int = 0) -> None:
        """Stop any motion, and reset the simulator."""
        self.request_json("POST", "stop")
        self.request_json("POST", "sim/reset", {"part": part, "seed": seed})

    def click_parts(self, pixels: Sequence[Any] = ()) -> None:
        """Give one point prompt for each part, and accept the masks.

        Args:
            pixels: The (x, y) of the object and of the socket. The default is the simulator's.
        """
        roles = ("object", "socket")
        if not pixels:
            ground_truth = self.request_json("GET", "sim/truth")
            pixels = [ground_truth[f"{role}_pixel"] for role in roles]
        annotation_path = f"annotations/{self.request_json('POST', 'annotations')['id']}"
        for role, (x, y) in zip(roles, pixels, strict=True):
            prompts = {"points": [{"x": x, "y": y, "include": True}]}
            self.request_json("PUT", f"{annotation_path}/{role}", prompts)
        self.request_json("POST", f"{annotation_path}/accept")

    def start_trial(self) -> int:
        """Start an unattended trial, and return its id."""
        return self.request_json("POST", "trials", {"unattended": True})["id"]

    def wait_for_trial(self, trial_id: int) -> dict[str, Any]:
        """Wait until the trial has an outcome, and return its record."""
        wait_until(lambda: self.request_json("GET", f"trials/{trial_id}")["outcome"])
        return self.request_json("GET", f"trials/{trial_id}")

    def is_arm_stationary(self) -> bool:
        """Wait for a zero twist and for the arm's lag; return whether the pose is then constant."""
        wait_until(lambda: not any(self.request_json("GET", "sim/truth")["twist"]))
        poses = []
        for _ in range(2):
            time.sleep(0.4)
            poses.append(self.request_json("GET", "sim/truth")["base_from_ee"])
        return np.allclose(poses[0], poses[1], rtol=0, atol=1e-5)
