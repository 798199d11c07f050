"""`pegboard serve`: runs the cell, the API and the page."""

import asyncio
import ipaddress
import os
import secrets
import socket
import ssl
from contextlib import closing
from dataclasses import dataclass, field
from multiprocessing import forkserver
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import quote

from platformdirs import user_data_path

from policy_runtime.errors import PegboardError
from server.temporary_files import install_temporary_file_cleanup

if TYPE_CHECKING:
    from server.bootstrap import ServiceContainer

SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "MKL_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "NUMBA_NUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    ),
    "1",
)
"""Busy-waiting thread pools would occupy the cores that the real-time processes need."""
DEFAULT_DATA_DIRECTORY = user_data_path("pegboard")
LOG_FILENAME = "server.log"


@dataclass(frozen=True)
class Serve:
    cell: Path | None = None
    """A cell file, for real devices. Without one the cell is simulated."""
    host: str = "127.0.0.1"
    """The address to listen on. Only this computer can reach the default."""
    port: int = 8000
    """The TCP port. 0 selects a free one."""
    data: Path = DEFAULT_DATA_DIRECTORY
    """The data directory, for the database, recordings, jobs and the log."""
    model: str | None = None
    """Segment Anything: a SAM 2.1 hub name or directory, or an official SAM checkpoint. The
    default is SAM 2.1 tiny."""
    tracker: Literal["depth-colour", "sam2"] = "depth-colour"
    """The tracker that propagates the masks from frame to frame. sam2 needs a GPU."""
    policy: str = "visuotactile"
    """A shipped policy's name, or a bundle directory. Bundles in the data directory's `policies`
    can also be selected on the page."""
    reserve_mb: int = 500
    """No trial starts while the data directory's disk has fewer free megabytes than this."""
    isaac: dict[str, Path] = field(default_factory=dict)
    """Pairs of a label and a Python interpreter that has Isaac Gym, for jobs to choose from."""
    clusters: dict[str, str] = field(default_factory=dict)
    """Pairs of a label and a Ray address, such as ray://host:10001, for jobs to choose from."""
    name: str | None = None
    """The host name by which browsers reach this server, if it is not this computer's own."""
    tls_cert: Path | None = None
    """A PEM certificate, to serve HTTPS."""
    tls_key: Path | None = None
    """The certificate's unencrypted private key, unless the certificate's file contains it."""

    def run(self) -> None:
        # Libraries read these at import time, here and in every child process.
        os.environ.update(SINGLE_THREAD_ENVIRONMENT)
        install_temporary_file_cleanup()
        # The fork server does its imports on another core, in parallel with those below.
        forkserver.set_forkserver_preload(["server.cell.preload"])
        forkserver.ensure_running()
        from policy_runtime.ipc.worker import suspend_gc

        with suspend_gc():
            import uvloop

            from policy_runtime.cell.config_file import read_cell_config
            from policy_runtime.perception.segmentation.model_files import (
                DEFAULT_SAM_MODEL,
                download_model,
            )
            from policy_runtime.utils.logging_setup import configure_logging
            from server.bootstrap import ServerConfig, ServiceContainer
            from server.jobs.submission import ComputeTargets
            from server.storage.data_directory import DataDirectory

        token = os.environ.get("PEGBOARD_TOKEN") or secrets.token_urlsafe(24)
        tls_options = self._build_tls_options()
        interpreters = {label: path.expanduser().absolute() for label, path in self.isaac.items()}
        config = ServerConfig(
            policy=self.policy,
            tracker_kind=self.tracker,
            segmentation_model=self.model or DEFAULT_SAM_MODEL,
            compute_targets=ComputeTargets(interpreters, self.clusters),
            cell_config=read_cell_config(self.cell) if self.cell else None,
            cell_file=self.cell,
        )
        with (
            self._open_listener() as listener,
            closing(DataDirectory(self.data.expanduser().absolute(), self.reserve_mb)) as storage,
            configure_logging(storage.path / LOG_FILENAME),
        ):
            download_model(config.segmentation_model)
            print(f"Starting the {'cell' if self.cell else 'simulated cell'}…", flush=True)
            services = ServiceContainer(storage, config)
            uvloop.run(self._serve(services, listener, token, tls_options))

    async def _serve(
        self,
        services: "ServiceContainer",
        listener: socket.socket,
        token: str,
        tls_options: dict[str, Path | None],
    ) -> None:
        from policy_runtime.ipc.worker import suspend_gc

        with closing(services):
            startup = asyncio.create_task(services.start())
            # Let it spawn the cell's processes, which initialize while the application is built.
            await asyncio.sleep(0)
            with suspend_gc():
                from server.api.app import WebServer, build_uvicorn_config, create_api
                from server.api.auth import derive_view_token
                from server.messages.cell import ViewLink

            view_link = ViewLink(
                token=derive_view_token(token), network_url=self._get_network_url(listener)
            )
            host_names = [self.host, self.name or self.host]
            app = create_api({**services.services_by_type, ViewLink: view_link}, token, host_names)
            web_server = WebServer(
                build_uvicorn_config(app, **tls_options), services.stop_activity, services.close
            )
            await startup
            # The links contain tokens, so they are printed and never logged.
            print(f"Open {self._build_link(listener, token)}")
            view_url = self._build_link(listener, view_link.token)
            print(f"To watch and stop only: {view_url}", flush=True)
            await web_server.serve([listener])

    def _build_tls_options(self) -> dict[str, Path | None]:
        """Check that the certificate and its key load, and return uvicorn's options for them."""
        if not self.tls_cert:
            if self.tls_key:
                raise PegboardError("Give --tls-cert with --tls-key.")
            return {}
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.tls_cert, self.tls_key, password=lambda: "")
        except OSError as error:
            raise PegboardError(
                f"Cannot use the certificate {self.tls_cert} with its key ({error.strerror}). Give "
                "PEM files, the key without a password."
            ) from None
        return {"ssl_certfile": self.tls_cert, "ssl_keyfile": self.tls_key}

    def _open_listener(self) -> socket.socket:
        if not 0 <= self.port < 2**16:
            raise PegboardError(f"There is no port {self.port}. Choose a --port up to 65535.")
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            listener = socket.create_server((self.host, self.port), family=family)
        except OSError as error:
            raise PegboardError(
                f"Cannot listen on {self.host} port {self.port}: {error.strerror}. If another "
                "program has that port, stop it or choose another --port; otherwise check --host."
            ) from error
        # asyncio sets this only on sockets that it creates. Without it, small replies wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener

    def _build_link(self, listener: socket.socket, token: str) -> str:
        return f"{self._get_base_url(listener)}?token={quote(token, safe='')}"

    def _get_base_url(self, listener: socket.socket) -> str:
        address, port = listener.getsockname()[:2]
        if address in ("0.0.0.0", "::"):
            address = socket.gethostname()
        host = self.name or (f"[{address}]" if ":" in address else address)
        scheme = "https" if self.tls_cert else "http"
        return f"{scheme}://{host}:{port}/"

    def _get_network_url(self, listener: socket.socket) -> str | None:
        """Return the base URL for other computers, or None if `listener` is bound to loopback."""
        is_loopback = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
        return None if is_loopback else self._get_base_url(listener)
