import js from "@eslint/js";
import globals from "globals";

const asMarkup = "MemberExpression[property.name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-restricted-syntax": ["error", { selector: asMarkup, message: "Names must stay text." }],
      "no-shadow": "error",
      "one-var": ["error", "never"],
      "prefer-const": "error",
    },
  },
];
