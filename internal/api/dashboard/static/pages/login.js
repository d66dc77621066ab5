import { post, read } from "../api.js";
import { el, field, onSubmit, show } from "../dom.js";

export async function login(root, proceed) {
  const backends = await read("backends");
  const name = el("input", { name: "username", autocomplete: "username", required: true });
  show(root, el("form", { class: "card login", submit: onSubmit((credentials) => post("../login", credentials).then(proceed)) },
    el("h1", {}, "Log in"),
    field("Name", name),
    field("Password", el("input", { name: "password", type: "password", autocomplete: "current-password", required: true })),
    field("Through", el("select", { name: "eauth" }, backends.map((backend) => el("option", {}, backend)))),
    el("button", { class: "primary" }, "Log in")));
  name.focus();
}
