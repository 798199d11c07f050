import { defineConfig } from "vite";

export default defineConfig({
  // Relative URLs let a reverse proxy serve the page under any path.
  base: "./",
  build: {
    outDir: "../server/static",
    emptyOutDir: true,
    // three.js and Plotly are large, and are loaded after the first render.
    chunkSizeWarningLimit: 1300,
    rollupOptions: {
      input: ["index.html", "docs.html"],
      // The icon modules declare "use client", which has no effect without server-side rendering.
      onwarn: (warning, warn) => warning.code === "MODULE_LEVEL_DIRECTIVE" || warn(warning),
    },
  },
});
