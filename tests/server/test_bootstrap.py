"""The wiring that mypy cannot check: service paths in strings, and injection by type."""

import asyncio
import multiprocessing
import pkgutil
import re
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

import server
from policy_runtime.ipc.worker import WorkerService
from server.api import dependencies
from server.bootstrap import ServerConfig, ServiceContainer
from server.jobs.submission import ComputeTargets
from server.messages.cell import ViewLink
from server.storage.data_directory import DataDirectory


def test_every_service_path_names_a_worker_service():
    source = "".join(path.read_text() for path in Path(server.__file__).parent.rglob("*.py"))
    service_paths = set(re.findall(r'"((?:server|policy_runtime|sim_trainer)[\w.]+:\w+)"', source))
    assert len(service_paths) >= 11
    for service_path in service_paths:
        assert issubclass(pkgutil.resolve_name(service_path), WorkerService), service_path


def test_container_provides_every_route_dependency_and_starts_nothing(tmp_path):
    config = ServerConfig("visuotactile", "depth-colour", "", ComputeTargets({}, {}))
    children = multiprocessing.active_children()
    # Without a running event loop, a constructor that created a task would raise.
    with pytest.raises(RuntimeError):
        asyncio.get_running_loop()
    with closing(DataDirectory(tmp_path)) as storage:
        services = ServiceContainer(storage, config).services_by_type
    assert multiprocessing.active_children() == children
    declared_types = {
        get_args(v)[0] for name, v in vars(dependencies).items() if name.endswith("Dep")
    }
    # `pegboard serve` adds the view link, which depends on its socket.
    assert declared_types - {ViewLink} == set(services)
