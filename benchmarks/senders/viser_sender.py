"""viser, sending four images and two precomputed point clouds at 30 Hz."""

import pickle
import sys
import time
from itertools import cycle
from pathlib import Path

import cv2
import viser


def send_frames(frames_path: Path, port: int) -> None:
    cv2.setNumThreads(1)
    frames = pickle.loads(frames_path.read_bytes())
    first_images, first_clouds = frames[0]
    server = viser.ViserServer("127.0.0.1", port, verbose=False)
    image_handles = [
        server.gui.add_image(rgb, format="jpeg", jpeg_quality=80) for rgb in first_images
    ]
    cloud_handles = [
        server.scene.add_point_cloud(f"/{index}", points, (255, 128, 0), precision="float32")
        for index, points in enumerate(first_clouds)
    ]
    print(f"ws://127.0.0.1:{server.get_port()}/ viser-v{viser.__version__}", flush=True)
    next_frame_time = time.monotonic()
    for images, clouds in cycle(frames):
        with server.atomic():
            for handle, rgb in zip(image_handles, images, strict=True):
                handle.image = rgb
            for handle, points in zip(cloud_handles, clouds, strict=True):
                handle.points = points
        # Without a flush, viser delays messages to send them in batches.
        server.flush()
        next_frame_time += 1 / 30
        time.sleep(max(next_frame_time - time.monotonic(), 0))


if __name__ == "__main__":
    send_frames(Path(sys.argv[1]), int(sys.argv[2]))
