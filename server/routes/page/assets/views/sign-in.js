import { ApiError, call, couldBeToken } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { adminToken } from "../lib/session.js";
import { code, codeBlock, errorBanner, heading } from "../parts/blocks.js";

/**
 * @param {string} token
 * @param {string} refusal  What to throw when the token is wrong.
 */
export async function signInWith(token, refusal = "that is not this project's admin token") {
  const wrong = new Error(refusal);
  if (!couldBeToken(token)) throw wrong;
  await call("status", { token }).catch((error) => {
    throw error instanceof ApiError && error.status === 401 ? wrong : error;
  });
  adminToken.set(token);
}

/**
 * Stands in for any fleet view until the server has taken a token.
 * @param {Project} project
 * @param {() => void} onSignedIn
 */
export function signIn(project, onSignedIn) {
  if (!project.has_admin_token) {
    return [
      heading("The fleet's pages are closed", "This project has no admin token."),
      h(
        "div",
        "card narrow",
        h(
          "p",
          "",
          "This command writes one to ",
          code("keys/admin_token"),
          ". Then restart the server.",
        ),
        codeBlock("hostfit-server init PROJECT"),
      ),
    ];
  }
  const input = h("input", {
    id: "token",
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const problem = h("div", "stack");
  const form = h(
    "form",
    "card narrow",
    h("label", { for: "token" }, "Admin token"),
    input,
    h(
      "p",
      "note",
      "It is in ",
      code("keys/admin_token"),
      " in the project's folder. This tab remembers it until you close it.",
    ),
    problem,
    h("button", "button primary", "Sign in"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    signInWith(input.value.trim()).then(onSignedIn, (error) => fill(problem, errorBanner(error)));
  });
  return [heading("Sign in", "The fleet's pages are for the project's admins."), form];
}
