import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

// Users' text must stay text, so nothing may be parsed as markup.
const markup = /^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/;

export default typescript.config(
  js.configs.recommended,
  {
    files: ["src/**"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "max-lines-per-function": ["error", 70],
      "no-restricted-syntax": [
        "error",
        `Identifier[name=${markup}]`,
        `JSXIdentifier[name=${markup}]`,
      ],
    },
  },
  {
    files: ["**/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
);
