"""The server's `StreamHub`, fed with recorded frames through the control loop's shared memory."""

import asyncio
import pickle
import socket
import sys
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import cv2
import uvicorn
import uvloop
from fastapi import FastAPI

from policy_runtime.devices import FRAME_PERIOD_S
from policy_runtime.ipc.channels import TelemetryChannels
from server.api.app import build_uvicorn_config
from server.messages.cell import Ages, Control, Drive, PartInfo, Rates, Status
from server.messages.masks import ModelStatus
from server.streaming.frame_codec import warm_up_frame_encoder
from server.streaming.hub import StreamHub
from sim_trainer.assemblies.catalog import PARTS

IDLE_STATUS = Status(
    state="idle",
    blockers=[],
    fault=None,
    simulated=True,
    hardware=None,
    part="flower",
    part_digest=None,
    seed=0,
    scene=0,
    parts=[PartInfo(name=p.name, trained=False, clearance=p.clearance) for p in PARTS.values()],
    socket_depth=0.01,
    policy="visuotactile",
    model=ModelStatus(name="", state="ready"),
    annotation=None,
    trial=None,
    last_trial=None,
    object=None,
    socket=None,
    fingers=[],
    ages=Ages(camera=None, tactile=None, arm=None),
    rates=Rates(),
    drive=Drive(wanted=[0] * 6, sent=[0] * 6, force=[0] * 3),
    hand_closed=True,
    start_taught=False,
    control=Control(),
    campaign=None,
)


async def send_frames(frames_path: Path, port: int) -> None:
    cv2.setNumThreads(1)
    warm_up_frame_encoder()
    frames, telemetry, app = pickle.loads(frames_path.read_bytes()), TelemetryChannels(), FastAPI()
    hub = StreamHub(telemetry, lambda: IDLE_STATUS)
    hub.start()
    app.websocket("/")(hub.serve_viewer)
    listener = socket.create_server(("127.0.0.1", port))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server_task = asyncio.create_task(uvicorn.Server(build_uvicorn_config(app)).serve([listener]))
    print(f"ws://127.0.0.1:{port}/", flush=True)
    next_frame_time = time.monotonic()
    for frame in cycle(frames):
        if server_task.done():
            return server_task.result()
        camera_frame = replace(frame.camera_frame, time=time.monotonic())
        telemetry.sensor_frame.write(replace(frame, camera_frame=camera_frame))
        next_frame_time += FRAME_PERIOD_S
        await asyncio.sleep(next_frame_time - time.monotonic())


if __name__ == "__main__":
    uvloop.run(send_frames(Path(sys.argv[1]), int(sys.argv[2])))
