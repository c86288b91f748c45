import js from "@eslint/js";
import globals from "globals";

// Paths start at runner/, where `npm run lint` starts ESLint.
export default [
  js.configs.recommended,
  { ignores: ["engine/src/**"], languageOptions: { globals: globals.node } },
  { files: ["engine/src/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
];
