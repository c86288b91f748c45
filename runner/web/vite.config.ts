import { defineConfig } from "vite";

const server = "http://127.0.0.1:4680";

export default defineConfig({
  base: "./",
  build: {
    // The binary embeds the files by these names.
    rolldownOptions: { output: { entryFileNames: "editor.js", assetFileNames: "editor[extname]" } },
    modulePreload: false,
    // For `scripts/notices`.
    license: true,
    chunkSizeWarningLimit: 1000,
  },
  server: { proxy: { "/api": { target: server }, "/sync": { target: server, ws: true } } },
});
