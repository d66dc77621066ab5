// Requests to the API, which the session's cookie goes with.

import { complain, queryOf } from "./dom.js";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function request(path, options) {
  const response = await fetch(path, options);
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Refusal(response.status, answer.return ?? response.statusText);
}

export async function read(name, parameters = {}, signal = null) {
  const response = await request(`api/${name}${queryOf(parameters)}`, { signal });
  return response.json();
}

// post sends a form as one, so that its arguments are read as on the command line, and anything else as JSON.
export async function post(path, data) {
  const asJSON = { body: JSON.stringify(data), headers: { "Content-Type": "application/json" } };
  const options = data instanceof URLSearchParams ? { body: data } : asJSON;
  return (await request(path, { method: "POST", ...options })).json();
}

export const run = async (chunk) => (await post("../", chunk)).return[0];

// stream yields the data of each server-sent event. Unlike an EventSource, it says why it was refused.
export async function* stream(path, signal) {
  const reader = (await request(path, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = part.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) if (line.startsWith("data: ")) yield parse(line.slice("data: ".length));
  }
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return { tag: "(not JSON)", data: text }; // such as Python's NaN
  }
}

// keepFresh draws now and then every few seconds, while the page is in view.
export async function keepFresh(signal, draw, seconds = 5) {
  await draw();
  let hasFailed = false;
  const again = async () => {
    try {
      if (signal.aborted || document.hidden) return;
      await draw();
      if (hasFailed) complain(""); // the page is up to date again
      hasFailed = false;
    } catch (error) {
      hasFailed = true;
      throw error;
    } finally {
      if (!signal.aborted) setTimeout(again, seconds * 1000);
    }
  };
  setTimeout(again, seconds * 1000);
}
