import { Box3, PerspectiveCamera, Sphere, Vector3, WebGLRenderer } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { useCellStore } from "../../state/cellStore";
import type { Frame, FrameSource } from "../../state/frames";
import { hasGpu } from "../../ui/gpu";
import { CanvasRenderer } from "./CanvasRenderer";
import { CellScene, toMatrix4 } from "./scene";

const MIN_DRAW_INTERVAL_MS = hasGpu ? 0 : 120;
const HALF_FOV_RAD = Math.PI / 12;
const MIN_RADIUS_M = 0.1;
// The bounding sphere of a bounding box overestimates the size of its contents.
const RADIUS_SCALE = 0.75;

/** Renders the streamed point clouds on `canvas`, only when the frame or the view changes. */
export function createCloudViewer(canvas: HTMLCanvasElement, frameSource: FrameSource) {
  const renderer = hasGpu ? new WebGLRenderer({ canvas, alpha: true }) : new CanvasRenderer(canvas);
  const scene = new CellScene();
  const camera = new PerspectiveCamera((360 * HALF_FOV_RAD) / Math.PI, 1, 0.01, 10);
  camera.up.set(0, 0, 1);
  const controls = new OrbitControls(camera, canvas);
  controls.minDistance = 0.05;
  controls.maxDistance = 3;

  let animationFrameId = 0;
  function scheduleRender() {
    cancelAnimationFrame(animationFrameId);
    animationFrameId = requestAnimationFrame(() => renderer.render(scene, camera));
  }

  /** Fits the scene in view along the real camera's optical axis, so that left and right match. */
  function fitCamera({ header }: Frame) {
    const { center, radius } = new Box3()
      .expandByObject(scene.hand)
      .expandByObject(scene.clouds.object)
      .expandByObject(scene.clouds.socket)
      .getBoundingSphere(new Sphere());
    const distance =
      (RADIUS_SCALE * Math.max(radius, MIN_RADIUS_M)) /
      Math.tan(HALF_FOV_RAD) /
      Math.min(camera.aspect, 1);
    const viewOffsetDirection = new Vector3(0, 0, -1).transformDirection(
      toMatrix4(header.camera.base_from_camera),
    );
    camera.position.copy(center).addScaledVector(viewOffsetDirection, distance);
    controls.target.copy(center);
    scene.grid.position.set(center.x, center.y, 0);
    controls.update();
  }

  let lastDrawTimeMs = 0;
  let fittedSceneKey = "";
  const unsubscribe = frameSource.subscribe((frame) => {
    if (frameSource.isLive && performance.now() - lastDrawTimeMs < MIN_DRAW_INTERVAL_MS) return;
    lastDrawTimeMs = performance.now();
    scene.update(frame);
    const { status } = useCellStore.getState();
    const isSocketTracked = frame.clouds.socket.length > 0;
    const sceneKey = `${frameSource.isLive && status?.scene} ${isSocketTracked}`;
    // A brief loss of the socket must not move the view.
    if (sceneKey !== fittedSceneKey && (isSocketTracked || !status?.socket || !fittedSceneKey)) {
      fittedSceneKey = sceneKey;
      fitCamera(frame);
    }
    scheduleRender();
  });

  const observer = new ResizeObserver(() => {
    const { clientWidth, clientHeight } = canvas;
    renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    camera.aspect = clientWidth / clientHeight;
    camera.updateProjectionMatrix();
    scheduleRender();
  });
  observer.observe(canvas);
  controls.addEventListener("change", scheduleRender);

  return {
    recentre() {
      fittedSceneKey = "";
    },
    dispose() {
      unsubscribe();
      observer.disconnect();
      controls.dispose();
      // Browsers limit the number of WebGL contexts per page.
      if (renderer instanceof WebGLRenderer) renderer.forceContextLoss();
    },
  };
}
