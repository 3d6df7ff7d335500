import { createRequire } from "node:module";

// `make lint` installs the linter's packages there.
const require = createRequire(new URL(".tools/js/", import.meta.url));
const globals = require("globals");

export default [
  { ignores: [".*/"] },
  require("@eslint/js").configs.recommended,
  { ignores: ["internal/server/web/**"], languageOptions: { globals: globals.node } },
  { files: ["internal/server/web/**/*.js"], languageOptions: { globals: globals.browser } },
];
