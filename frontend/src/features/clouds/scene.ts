import {
  BufferAttribute,
  BufferGeometry,
  CylinderGeometry,
  EdgesGeometry,
  GridHelper,
  Group,
  LineBasicMaterial,
  LineSegments,
  Matrix4,
  Points,
  PointsMaterial,
  Scene,
  Vector3,
} from "three";
import { ROLES, type Role } from "../../api/types";
import type { Frame } from "../../state/frames";
import { getThemeColour } from "../../ui/theme";

const GRID_STEP_M = 0.025;
const AXIS_LENGTH_M = 0.03;

/** Converts a row-major 4×4 transform. three.js stores matrices column-major. */
export const toMatrix4 = (rows: number[][]) => new Matrix4().fromArray(rows.flat()).transpose();

const createLines = (geometry: BufferGeometry, colourName: string) =>
  new LineSegments(geometry, new LineBasicMaterial({ color: getThemeColour(colourName) }));

const createSegment = (endPoint: Vector3, colourName: string) =>
  createLines(new BufferGeometry().setFromPoints([new Vector3(), endPoint]), colourName);

/**
 * Creates the end-effector frame's axes, and a wrist that shows the approach direction, in metres.
 * The fingers are omitted because their poses are not measured.
 */
function createHand() {
  const wrist = new CylinderGeometry(0.03, 0.03, 0.02, 24).rotateX(Math.PI / 2);
  const hand = new Group().add(
    createLines(new EdgesGeometry(wrist.translate(0, 0, -0.06), 30), "text"),
    createSegment(new Vector3(0, 0, -0.05), "text"),
    createSegment(new Vector3(AXIS_LENGTH_M, 0, 0), "danger"),
    createSegment(new Vector3(0, AXIS_LENGTH_M, 0), "success"),
    createSegment(new Vector3(0, 0, AXIS_LENGTH_M), "info"),
  );
  hand.matrixAutoUpdate = false;
  return hand;
}

function createCloud(role: Role) {
  const material = new PointsMaterial({
    color: getThemeColour(role),
    size: 2,
    sizeAttenuation: false,
  });
  return new Points(new BufferGeometry(), material);
}

/** The point clouds and the hand, in metres in the robot's base frame, over a grid at z = 0. */
export class CellScene extends Scene {
  readonly grid = createLines(
    new GridHelper(12 * GRID_STEP_M, 12).geometry.rotateX(Math.PI / 2),
    "border",
  );
  readonly clouds = { object: createCloud("object"), socket: createCloud("socket") };
  readonly hand = createHand();

  constructor() {
    super();
    this.add(this.grid, this.clouds.socket, this.clouds.object, this.hand);
  }

  update({ header, clouds }: Frame) {
    this.hand.matrix.copy(toMatrix4(header.base_from_ee));
    for (const role of ROLES) {
      const cloud = this.clouds[role];
      cloud.geometry.dispose();
      cloud.geometry = new BufferGeometry().setAttribute(
        "position",
        new BufferAttribute(clouds[role], 3),
      );
    }
  }
}
