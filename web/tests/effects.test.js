import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { PIPELINES } from "./pipelines.js";
import { DEVICES, Tab } from "./tab.js";

const isWater = ([r, g, b]) => b > 1.8 * r && g > 1.3 * r && b > 20;
const isFlame = ([r, g, b]) => r > 200 && g > 90 && r > 1.6 * b;
const isSmoke = ([r, g, b]) => r > 90 && g > 0.72 * r && b > 0.75 * r;

test("the harbour draws its water, and its script wins", async (context) => {
  const tab = await (await Tab.open(context, "desktop", "stepped&script&tier=performance")).load();
  assert.ok((await tab.picture("quay")).share(isWater, [0, 0.8, 0.5, 1]) > 0.5);
  assert.equal(tab.data.rays, 192);
  await tab.runTo(1360);
  await tab.picture("cargo");
  await tab.page.mouse.click(300, 200, { button: "right" });
  assert.equal((await tab.frame(2)).torches, 0);
  await tab.runTo(2200);
  await tab.picture("won");
  assert.equal(tab.data.outcome, "won");
});

test("on an upright phone with small pixels, a tap starts the harbour, a finger walks, and another throws", async (context) => {
  const tab = await (await Tab.open(context, "upright", "stepped")).load();
  assert.deepEqual([tab.data.tier, tab.data.rays], ["performance", 128]);
  await tab.picture("title");
  await tab.page.touchscreen.tap(108, 335);
  await tab.frame();
  const [[x], session] = [tab.data.position, await tab.page.context().newCDPSession(tab.page)];
  const [thumb, smoke] = [{ id: 0, x: 120, y: 400 }, { id: 1, x: 175, y: 472 }];
  for (const [type, touchPoints] of [["touchStart", [{ ...thumb, x: 60 }]], ["touchMove", [thumb]], ["touchStart", [thumb, smoke]]]) {
    await session.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await tab.frame(40);
  await tab.picture("touch");
  assert.ok(tab.data.position[0] > x + 1);
  assert.equal(tab.data.smokePots, 2);
});

for (const device of Object.keys(DEVICES)) {
  test(`${device}: the wildfire draws fire and smoke, and has the checksum of a native run`, async (context) => {
    const tab = await (await Tab.open(context, device, `scene=wildfire&stepped${device === "desktop" ? "&tier=balanced" : ""}`)).load();
    const before = await tab.picture("camp");
    await tab.runTo(840);
    const after = await tab.picture("wildfire");
    assert.ok(after.share(isFlame) > before.share(isFlame) + 0.01, "fire");
    const across = (heights) => 0.5 + (heights * after.height) / after.width;
    const door = [across(0.48), 0.4, across(0.68), 0.54];
    assert.ok(after.share(isSmoke, door) > before.share(isSmoke, door) + 0.3, "smoke");
    const native = execFileSync(process.env.WELTER_DEMO, ["wildfire", "--no-render", "--ticks", "840"], { encoding: "utf8" });
    assert.equal(`wildfire: tick 840, checksum ${tab.data.checksum}\n`, native);
    if (device === "desktop") {
      // A grid starts once it has found the solids in it, which it spreads over frames.
      for (let frames = 0; frames < 20 && !(await tab.ran()).includes("welter_smoke_march"); frames++) await tab.frame(2);
      await tab.assertRan(PIPELINES.wildfire);
    }
  });
}

test("a barrel explodes in the rain", async (context) => {
  const tab = await (await Tab.open(context, "phone", "scene=wildfire&stepped&rain=6")).load();
  await tab.runTo(120);
  await tab.press("x", 1);
  await tab.runTo(250);
  await tab.frame(6);
  assert.ok((await tab.picture("explosion")).share(isFlame) > 0.02);
  await tab.assertRan(PIPELINES.rain);
});

test("the sea is drawn from above under TAA, and from below", async (context) => {
  const tab = await (await Tab.open(context, "phone", "scene=coast&stepped&script&taa")).load();
  await tab.runTo(240);
  assert.ok((await tab.picture("coast")).share(isWater) > 0.2);
  await tab.assertRan(PIPELINES.coast);

  const diver = await (await Tab.open(context, "phone", "scene=stress&stepped&camera=20,-25,12")).load();
  await diver.runTo(120);
  const dark = ([r, g, b]) => isWater([r, g, b]) && r < 60;
  assert.ok((await diver.picture("under-water")).share(dark, [0, 0.6, 0.6, 0.9]) > 0.8);
});

test("those scenes run every pipeline that the source names", () => {
  const folder = new URL("../../crates/bevy_welter/src/render/", import.meta.url);
  const sources = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".rs"));
  const text = sources.map((name) => readFileSync(new URL(name, folder), "utf8")).join("");
  const labels = [...text.matchAll(/(?:label: |LABEL: &str = |\{\s+)"(welter_\w+)"/g)].map((match) => match[1]);
  assert.deepEqual(new Set(labels), new Set(Object.values(PIPELINES).flat()));
});
