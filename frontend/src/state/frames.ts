import { createContext } from "react";
import type { ByteRange, FrameHeader, Role } from "../api/types";
import { hasGpu } from "../ui/gpu";
import { useCellStore } from "./cellStore";

/** One decoded sensor frame. Frames bypass React state: each view draws them to its own canvas. */
export interface Frame {
  header: FrameHeader;
  /** The camera image. All bitmaps are closed once every listener has returned. */
  image: ImageBitmap;
  tactile: ImageBitmap[];
  /** Point clouds as packed x, y, z triples, in metres in the robot's base frame. */
  clouds: Record<Role, Float32Array>;
}

/** Publishes decoded frames to views. Live and recorded frames never share a source. */
export class FrameSource {
  private listeners = new Set<(frame: Frame) => void>();
  private lastBuffer?: ArrayBuffer;

  constructor(readonly isLive: boolean) {}

  /** Adds a listener, and returns the function that removes it. */
  subscribe(listener: (frame: Frame) => void): () => void {
    this.listeners.add(listener);
    // A paused replay publishes nothing, so a new listener needs the last frame again.
    if (this.lastBuffer && !this.isLive) this.publish(this.lastBuffer);
    return () => this.listeners.delete(listener);
  }

  /** Decodes a binary frame and calls the listeners, unless a newer frame superseded it. */
  async publish(buffer: ArrayBuffer) {
    this.lastBuffer = buffer;
    const frame = await decodeFrame(buffer);
    if (this.lastBuffer === buffer) for (const listener of this.listeners) listener(frame);
    for (const bitmap of [frame.image, ...frame.tactile]) bitmap.close();
  }
}

const liveFrameSource = new FrameSource(true);
export const FrameSourceContext = createContext(liveFrameSource);

const STALE_TIMEOUT_MS = 1500;
// Without a GPU, rendering competes for CPU with a control loop on the same computer.
const MIN_DRAW_INTERVAL_MS = hasGpu ? 0 : 60;

let isDrawing = false;
let lastDrawTimeMs = 0;
let staleTimer: number | undefined;

/** Publishes or drops one live frame, and returns the sequence number to acknowledge. */
export async function receiveFrame(buffer: ArrayBuffer): Promise<number> {
  const { sequence } = parseHeader(buffer).header;
  if (isDrawing || performance.now() - lastDrawTimeMs < MIN_DRAW_INTERVAL_MS) return sequence;

  isDrawing = true;
  lastDrawTimeMs = performance.now();
  try {
    await liveFrameSource.publish(buffer);
    if (useCellStore.getState().streamState !== "live")
      useCellStore.setState({ streamState: "live" });
    clearTimeout(staleTimer);
    staleTimer = setTimeout(markStreamStale, STALE_TIMEOUT_MS);
  } catch (error) {
    // The frame is still acknowledged, or the server would send no more.
    reportError(error);
  }
  isDrawing = false;
  return sequence;
}

function markStreamStale() {
  if (useCellStore.getState().streamState === "live")
    useCellStore.setState({ streamState: "stale" });
}

/** A binary frame is a little-endian uint32 header length, the JSON header, then the payload. */
function parseHeader(buffer: ArrayBuffer): { header: FrameHeader; payloadOffset: number } {
  const headerLength = new DataView(buffer).getUint32(0, true);
  const headerJson = new TextDecoder().decode(new Uint8Array(buffer, 4, headerLength));
  return { header: JSON.parse(headerJson), payloadOffset: 4 + headerLength };
}

async function decodeFrame(buffer: ArrayBuffer): Promise<Frame> {
  const { header, payloadOffset } = parseHeader(buffer);
  const decodeBitmap = ({ offset, length }: ByteRange) =>
    createImageBitmap(new Blob([new Uint8Array(buffer, payloadOffset + offset, length)]));
  const readCloud = ({ offset, length }: ByteRange) =>
    new Float32Array(buffer, payloadOffset + offset, length / 4);
  const [image, ...tactile] = await Promise.all([
    decodeBitmap(header.image),
    ...header.tactile.map(decodeBitmap),
  ]);
  const clouds = { object: readCloud(header.object_cloud), socket: readCloud(header.socket_cloud) };
  return { header, image, tactile, clouds };
}
