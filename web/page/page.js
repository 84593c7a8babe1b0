// Loads the demo, gives it its options, and shows what it publishes.

import { padFor } from "./pad.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const picker = /** @type {HTMLSelectElement} */ (document.querySelector("select"));
const notice = /** @type {HTMLElement} */ (document.querySelector("#notice"));
const bar = /** @type {HTMLProgressElement} */ (document.querySelector("progress"));
const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const words = /** @type {HTMLElement} */ (notice.firstElementChild);

const query = new URLSearchParams(location.search);
const scene = query.get("scene") ?? "harbour";
const isTouch = matchMedia("(pointer: coarse)").matches;
/** The demo's options that mean something here. A link may carry other parameters, which are passed over. */
const OPTIONS = ["tier", "rays", "waves", "sun", "rain", "fog", "camera", "look-at", "taa", "panel", "no-blood", "sight-lines", "simd", "model", "density"];
/** @type {Record<string, boolean>} */
const TRAITS = { touch: isTouch, dense: devicePixelRatio >= 2 };
let hasFailed = false;
let model = new Uint8Array();

/** What the demo calls. */
const page = {
  /** With the flag `stepped`, the next frame runs this many ticks, and no time passes otherwise. */
  ticks: 0,

  options() {
    const given = { ...(isTouch && { tier: "performance", rays: "128" }), ...Object.fromEntries(query) };
    const options = Object.entries(given).filter(([name]) => OPTIONS.includes(name));
    return [scene, ...options.map(([name, value]) => (value ? `--${name}=${value}` : `--${name}`))];
  },

  model: () => model,

  /** @param {string} flag */
  has: (flag) => TRAITS[flag] ?? query.has(flag),

  takeTicks() {
    const due = page.ticks;
    page.ticks = 0;
    return due;
  },

  /** @param {string} json A list of records, whose fields become the canvas's `data-` attributes. */
  publish(json) {
    for (const [name, value] of Object.entries(Object.assign({}, ...JSON.parse(json)))) {
      const [attribute, text] = [`data-${name.replaceAll("_", "-")}`, typeof value === "string" ? value : JSON.stringify(value)];
      if (canvas.getAttribute(attribute) !== text) canvas.setAttribute(attribute, text);
    }
    if (!notice.hidden && !hasFailed && canvas.dataset.ready === "true") {
      notice.hidden = true;
      canvas.focus();
    }
  },

  /** @param {string} cause */
  fail(cause) {
    if (!hasFailed) words.textContent = cause;
    hasFailed = bar.hidden = true;
    notice.hidden = false;
  },
};

/** The module, as a response that moves the bar while it is read. */
async function download() {
  // A compressed response's length is not that of what is read.
  const [response, size] = await Promise.all([fetch("welter-demo_bg.wasm"), fetch("size.json").then((it) => it.json())]);
  if (!response.ok || !response.body) throw new Error(`the download failed with status ${response.status}`);
  Object.assign(bar, { max: size, value: 0 });
  const counter = new TransformStream({
    transform(chunk, stream) {
      bar.value += chunk.length;
      words.textContent = `Loading: ${Math.round(100 * bar.position)}%`;
      stream.enqueue(chunk);
    },
    flush() {
      words.textContent = "Compiling shaders";
      bar.removeAttribute("value");
    },
  });
  return new Response(response.body.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
}

async function askForModel() {
  words.textContent = "Choose a .glb file. It stays on your machine.";
  [form.hidden, bar.hidden] = [false, true];
  await new Promise((resolve) => form.addEventListener("submit", (event) => resolve(event.preventDefault())));
  [form.hidden, bar.hidden] = [true, false];
  const answers = new FormData(form);
  const file = /** @type {File} */ (answers.get("model"));
  model = new Uint8Array(await file.arrayBuffer());
  query.set("model", file.name);
  query.set("density", String(answers.get("density")));
}

async function start() {
  if (!(await navigator.gpu?.requestAdapter())) {
    page.fail("This demo needs WebGPU, which this browser does not offer.\nTry a recent Chrome, Edge, Firefox or Safari, on HTTPS or localhost.");
    return;
  }
  if (scene === "float") await askForModel();
  if (isTouch) document.querySelector("#pad")?.append(...padFor(scene, canvas));
  const [{ default: init }, module] = await Promise.all([import(new URL("welter-demo.js", import.meta.url).href), download()]);
  await init({ module_or_path: module });
}

picker.value = scene;
picker.addEventListener("change", () => (location.search = `?scene=${picker.value}`));
// A letter that is meant for the game would pick the scene that starts with it.
picker.addEventListener("keydown", (event) => {
  if (event.code.startsWith("Key") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    canvas.focus();
  }
});
// The canvas swallows every key that reaches it.
addEventListener("keydown", (event) => {
  const isBrowsers = event.ctrlKey || event.metaKey || ["F5", "F11", "F12"].includes(event.code) || (event.shiftKey && event.code === "Tab");
  if (isBrowsers) event.stopPropagation();
}, true);
addEventListener("error", (event) => page.fail(`The demo stopped: ${event.message}`));
Object.assign(globalThis, { welterPage: page });
start().catch((error) => page.fail(`The demo could not start: ${error.message}`));
