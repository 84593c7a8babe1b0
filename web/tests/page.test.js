import assert from "node:assert/strict";
import { test } from "node:test";

import { Tab } from "./tab.js";

test("a browser without WebGPU gets a plain message, and the picker still works", async (context) => {
  const tab = await Tab.open(context, "desktop", "", () => delete Navigator.prototype.gpu);
  await tab.page.locator("progress[hidden]").waitFor({ state: "attached" });
  assert.match(await tab.notice(), /needs WebGPU/);
  await tab.page.evaluate(() => {
    const picker = Object.assign(document.querySelector("select"), { value: "coast" });
    picker.dispatchEvent(new Event("change"));
  });
  await tab.page.waitForURL(/scene=coast/);
  assert.deepEqual(tab.problems, []);
});

test("a bad option is named", async (context) => {
  const tab = await Tab.open(context, "desktop", "tier=ultra");
  await assert.rejects(tab.load(), /ultra/);
});

/** A binary glTF of a red tetrahedron. */
function tetrahedron() {
  const corners = [[0, 0, 0], [2, 0, 0], [0, 2, 0], [0, 0, 2]];
  const data = Buffer.from(new Float32Array([0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3].flatMap((n) => corners[n])).buffer);
  const json = JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1], metallicFactor: 0 } }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 12, type: "VEC3", min: [0, 0, 0], max: [2, 2, 2] }],
    bufferViews: [{ buffer: 0, byteLength: data.length }],
    buffers: [{ byteLength: data.length }],
  }).padEnd(1024);
  const words = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer);
  const parts = ["glTF", words(2, 28 + json.length + data.length, json.length), "JSON", json, words(data.length), "BIN\0", data];
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

async function choose(context, buffer) {
  const tab = await Tab.open(context, "phone", "scene=float&stepped");
  await tab.page.locator("form").waitFor();
  await tab.page.setInputFiles("[name=model]", { name: "my model.glb", mimeType: "model/gltf-binary", buffer });
  await tab.page.evaluate(() => document.querySelector("form").requestSubmit());
  return tab;
}

test("a chosen model floats, and a file that is none is named", async (context) => {
  const tab = await (await choose(context, tetrahedron())).load();
  await tab.runTo(300);
  assert.ok((await tab.picture("float")).share(([r, g]) => r > 2 * g && r > 60) > 0.005);
  await assert.rejects((await choose(context, Buffer.from("words"))).load(), /cannot read my model.glb/);
});

test("left to itself the page runs by the clock, whatever else a link carries, and it tells of a lost device", async (context) => {
  const tab = await (await Tab.open(context, "phone", "scene=dungeon&utm_source=x")).load();
  const [frames, seconds, ticks] = await tab.page.evaluate(async () => {
    const canvas = document.querySelector("canvas");
    const [start, first] = [performance.now(), canvas.dataset.tick];
    let frames = 0;
    new MutationObserver(() => frames++).observe(canvas, { attributeFilter: ["data-tick"] });
    window.runFree();
    await new Promise((resolve) => setTimeout(resolve, 15_000));
    return [frames, (performance.now() - start) / 1000, canvas.dataset.tick - first];
  });
  context.diagnostic(`${frames} frames and ${ticks} ticks in ${seconds.toFixed(1)} s`);
  assert.ok(frames >= 3 && ticks <= 60 * seconds + 16, `${frames} frames, ${ticks} ticks`);
  assert.deepEqual(tab.problems, []);

  await tab.page.evaluate(() => window.device.destroy());
  await tab.page.locator("#notice").waitFor();
  assert.match(await tab.notice(), /stopped/);
});
