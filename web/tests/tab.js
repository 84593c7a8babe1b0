// Opens the page in Chromium, and runs it a frame at a time.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";

import { serve } from "../serve.js";

const { WELTER_SITE, WELTER_SCREENSHOTS, WELTER_CHROMIUM = "chromium" } = process.env;
const QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"];
const WEBGPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"];

export const DEVICES = {
  desktop: { viewport: { width: 720, height: 480 } },
  phone: { viewport: { width: 568, height: 320 }, hasTouch: true, isMobile: true },
};
const UPRIGHT = { ...DEVICES.phone, viewport: { width: 300, height: 500 }, deviceScaleFactor: 2 };

/** In the page: holds back animation frames, lets one through on request, and notes which pipelines run. */
function gateFrames() {
  const [request, waiting] = [requestAnimationFrame.bind(window), new Map()];
  let count = 0;
  window.requestAnimationFrame = (callback) => waiting.set(++count, callback) && count;
  window.cancelAnimationFrame = (id) => waiting.delete(id);
  const makeDevice = window.GPUAdapter?.prototype.requestDevice;
  if (makeDevice) {
    window.GPUAdapter.prototype.requestDevice = async function (...options) {
      return (window.device = await makeDevice.apply(this, options));
    };
  }
  window.pipelines = new Set();
  for (const { prototype } of [window.GPURenderPassEncoder, window.GPUComputePassEncoder].filter(Boolean)) {
    const { setPipeline } = prototype;
    prototype.setPipeline = function (pipeline) {
      window.pipelines.add(pipeline.label);
      return setPipeline.call(this, pipeline);
    };
  }
  window.runFree = () => {
    window.requestAnimationFrame = request;
    waiting.forEach((callback) => request(callback));
  };
  window.runFrame = async (ticks) => {
    window.welterPage.ticks += ticks;
    const time = await new Promise(request);
    const due = [...waiting.values()];
    waiting.clear();
    due.forEach((callback) => callback(time));
    await window.device?.queue.onSubmittedWorkDone();
  };
}

export class Tab {
  problems = [];

  static async open(context, device, query, prepare = () => {}) {
    const { server, url } = await serve(WELTER_SITE, 0);
    const executablePath = execFileSync("which", [WELTER_CHROMIUM], { encoding: "utf8" }).trim();
    const screen = DEVICES[device] ?? UPRIGHT;
    // An emulated ratio alone does not reach the size that a canvas is told.
    const ratio = `--force-device-scale-factor=${screen.deviceScaleFactor ?? 1}`;
    const browser = await chromium.launch({ executablePath, args: [...QUIET, ...WEBGPU, ratio] });
    context.after(() => browser.close().then(() => server.close()));
    const tab = Object.assign(new Tab(), { device, page: await browser.newPage(screen) });
    tab.page.setDefaultTimeout(300_000);
    tab.page.on("pageerror", (error) => tab.problems.push(error.message));
    tab.page.on("console", (message) => {
      // Bevy logs every level alike, and WebGPU's validation errors come as warnings.
      if (["error", "warning"].includes(message.type()) || message.text().includes("ERROR")) tab.problems.push(message.text());
    });
    await tab.page.addInitScript(gateFrames);
    await tab.page.addInitScript(prepare);
    await tab.page.goto(`${url}?${query}`);
    return tab;
  }

  /** Waits for the first tick, and for the warm-up, which compiles every shader. */
  async load() {
    const deadline = Date.now() + 900_000;
    for (let data = {}; !data.ready; data = await this.frame(data.tick === 0 ? 1 : 0)) {
      assert.ok(Date.now() < deadline && !(await this.page.locator("progress[hidden]").count()), await this.notice());
    }
    await this.frame();
    return this;
  }

  notice() {
    return this.page.locator("#notice p").textContent();
  }

  /** Draws one frame, and gives the canvas's `data-` attributes. */
  async frame(ticks = 0) {
    const data = await this.page.evaluate(async (ticks) => {
      await window.runFrame(ticks);
      return { ...document.querySelector("canvas").dataset };
    }, ticks);
    assert.deepEqual(this.problems, []);
    const isWord = (name, text) => ["checksum", "outcome"].includes(name) || /^(?!(true|false|null)$)[a-z]/i.test(text);
    const parse = ([name, text]) => [name, isWord(name, text) ? text : JSON.parse(text)];
    return (this.data = Object.fromEntries(Object.entries(data).map(parse)));
  }

  async runTo(tick) {
    await this.frame(tick - this.data.tick - 2);
    assert.equal((await this.frame(2)).tick, tick);
  }

  async press(key, ticks = 0) {
    await this.page.keyboard.press(key);
    await this.frame(ticks);
    return this.frame();
  }

  /** The labels of the pipelines that have run. */
  ran() {
    return this.page.evaluate(() => [...window.pipelines]);
  }

  /** Fails unless each of these pipelines has run. */
  async assertRan(labels) {
    const ran = await this.ran();
    assert.deepEqual(labels.filter((label) => !ran.includes(label)), []);
  }

  async picture(name) {
    const { width, height } = this.page.viewportSize();
    const path = name && WELTER_SCREENSHOTS && join(WELTER_SCREENSHOTS, `${this.device}-${name}.png`);
    if (path) mkdirSync(WELTER_SCREENSHOTS, { recursive: true });
    const bytes = await this.page.screenshot({ path, clip: { x: 0, y: 32, width, height: height - 32 } });
    return new Picture(PNG.sync.read(bytes));
  }
}

class Picture {
  constructor({ width, height, data }) {
    Object.assign(this, { width, height, data });
  }

  at(x, y) {
    assert.ok(x >= 0 && y >= 0 && x < this.width && y < this.height, `${x}, ${y} is off the picture`);
    const start = 4 * (Math.floor(y) * this.width + Math.floor(x));
    return [...this.data.subarray(start, start + 3)];
  }

  /** The share of the pixels in a box, given in shares of the picture, whose colour matches. */
  share(matches, [left, top, right, bottom] = [0, 0, 1, 1]) {
    let [count, all] = [0, 0];
    for (let y = top * this.height; y < bottom * this.height; y++) {
      for (let x = left * this.width; x < right * this.width; x++, all++) count += matches(this.at(x, y));
    }
    return count / all;
  }
}
