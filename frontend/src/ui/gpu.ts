function detectGpu(): boolean {
  const gl = document
    .createElement("canvas")
    .getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  if (!gl) return false;
  // Headless Chromium does not count its software renderer as a caveat.
  const debugInfo = gl.getExtension("WEBGL_debug_renderer_info");
  const rendererName = gl.getParameter(debugInfo?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  return !/swiftshader|llvmpipe|software/i.test(rendererName);
}

/** Whether WebGL exists and runs on graphics hardware. */
export const hasGpu = detectGpu();
