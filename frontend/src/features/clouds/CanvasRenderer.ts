import {
  type Camera,
  type LineBasicMaterial,
  LineSegments,
  Matrix4,
  type Object3D,
  Points,
  type PointsMaterial,
  Vector3,
} from "three";

/**
 * Renders a scene's points and lines on a 2D canvas, in scene order. It replaces WebGL where that
 * is unavailable or runs in software, which is many times slower.
 */
export class CanvasRenderer {
  private readonly context: CanvasRenderingContext2D;
  private width = 0;
  private height = 0;

  constructor(canvas: HTMLCanvasElement) {
    this.context = canvas.getContext("2d") as CanvasRenderingContext2D;
  }

  setDrawingBufferSize(width: number, height: number, pixelRatio: number) {
    this.width = width;
    this.height = height;
    this.context.canvas.width = width * pixelRatio;
    this.context.canvas.height = height * pixelRatio;
    this.context.scale(pixelRatio, pixelRatio);
  }

  render(scene: Object3D, camera: Camera) {
    scene.updateMatrixWorld();
    camera.updateMatrixWorld();
    this.context.clearRect(0, 0, this.width, this.height);
    scene.traverseVisible((object) => {
      if (object instanceof Points)
        this.drawPoints(this.projectVertices(object, camera), object.material);
      if (object instanceof LineSegments) {
        this.drawLines(this.projectVertices(object, camera), object.material);
      }
    });
  }

  /** Returns each vertex in CSS pixels, or null if it is outside the camera's depth range. */
  private projectVertices({ geometry, matrixWorld }: Points | LineSegments, camera: Camera) {
    const clipFromObject = new Matrix4()
      .multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse)
      .multiply(matrixWorld);
    const positions = geometry.getAttribute("position");
    const vertex = new Vector3();
    return Array.from({ length: positions?.count ?? 0 }, (_, index): ScreenPoint => {
      const { x, y, z } = vertex.fromBufferAttribute(positions, index).applyMatrix4(clipFromObject);
      return Math.abs(z) > 1 ? null : [((1 + x) / 2) * this.width, ((1 - y) / 2) * this.height];
    });
  }

  private drawPoints(screenPoints: ScreenPoint[], { color, size }: PointsMaterial) {
    this.context.fillStyle = color.getStyle();
    for (const point of screenPoints) {
      if (point) this.context.fillRect(point[0] - size / 2, point[1] - size / 2, size, size);
    }
  }

  private drawLines(screenPoints: ScreenPoint[], { color }: LineBasicMaterial) {
    this.context.strokeStyle = color.getStyle();
    this.context.beginPath();
    for (let index = 0; index < screenPoints.length; index += 2) {
      const [from, to] = [screenPoints[index], screenPoints[index + 1]];
      if (!from || !to) continue;
      this.context.moveTo(...from);
      this.context.lineTo(...to);
    }
    this.context.stroke();
  }
}

type ScreenPoint = [x: number, y: number] | null;
