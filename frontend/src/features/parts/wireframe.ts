import {
  BufferGeometry,
  LineBasicMaterial,
  LineSegments,
  MathUtils,
  PerspectiveCamera,
  Scene,
  Vector3,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { PartDraft } from "../../api/types";
import { getThemeColour } from "../../ui/theme";
import { CanvasRenderer } from "../clouds/CanvasRenderer";

const SOCKET_DEPTH_MM = 20;
const PART_OFFSET_MM = 14;
const MARGIN_FACTOR = 1.02;

function createPrismLines(rings: number[][][], bottomZ: number, topZ: number, colourName: string) {
  const endPoints = rings.flatMap((ring) =>
    ring.flatMap(([x, y], index) => {
      const [nextX, nextY] = ring[(index + 1) % ring.length] as number[];
      const rimPoints = [bottomZ, topZ].flatMap((z) => [
        new Vector3(x, y, z),
        new Vector3(nextX, nextY, z),
      ]);
      // A vertical edge at every vertex of a curved outline would hide the shape.
      const hasVerticalEdge = index % Math.ceil(ring.length / 24) === 0;
      return hasVerticalEdge
        ? [...rimPoints, new Vector3(x, y, bottomZ), new Vector3(x, y, topZ)]
        : rimPoints;
    }),
  );
  const material = new LineBasicMaterial({ color: getThemeColour(colourName) });
  return new LineSegments(new BufferGeometry().setFromPoints(endPoints), material);
}

/** Renders a part above its socket, in millimetres. Returns the cleanup function. */
export function renderPartWireframe(canvas: HTMLCanvasElement, { shape, plate_mm }: PartDraft) {
  const scene = new Scene().add(
    createPrismLines(plate_mm, -SOCKET_DEPTH_MM, 0, "socket"),
    createPrismLines(
      [shape.outline_mm],
      PART_OFFSET_MM,
      PART_OFFSET_MM + shape.length_mm,
      "object",
    ),
  );
  const { clientWidth, clientHeight } = canvas;
  const renderer = new CanvasRenderer(canvas);
  renderer.setDrawingBufferSize(clientWidth, clientHeight, devicePixelRatio);
  const camera = new PerspectiveCamera(30, clientWidth / clientHeight, 10, 2000);
  camera.up.set(0, 0, 1);
  // The bounding sphere fits the vertical field of view, so no rotation crops the scene.
  const center = new Vector3(0, 0, (PART_OFFSET_MM + shape.length_mm - SOCKET_DEPTH_MM) / 2);
  const footprintRadius = Math.max(...plate_mm.flat().map((point) => Math.hypot(...point)));
  const radius = Math.hypot(footprintRadius, center.z + SOCKET_DEPTH_MM);
  const distance = (MARGIN_FACTOR * radius) / Math.sin(MathUtils.degToRad(camera.fov / 2));
  camera.position.set(230, -130, 170).setLength(distance).add(center);
  const controls = new OrbitControls(camera, canvas);
  controls.enableZoom = controls.enablePan = false;
  controls.target.copy(center);
  controls.addEventListener("change", () => renderer.render(scene, camera));
  controls.update();
  return () => controls.dispose();
}
