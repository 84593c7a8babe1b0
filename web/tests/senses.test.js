import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { Tab } from "./tab.js";

const isLamplit = ([r, , b]) => r > 70 && r > 1.4 * b;
const isGrass = ([r, g, b]) => g > 60 && g > r && g > 1.2 * b;

function assertNativeChecksum({ data: { scene, tick, checksum } }) {
  const native = execFileSync(process.env.WELTER_DEMO, [scene, "--no-render", "--ticks", `${tick}`], { encoding: "utf8" });
  assert.equal(`${scene}: tick ${tick}, checksum ${checksum}\n`, native);
}

test("in the manor the keys walk to a lamp and put it out", async (context) => {
  const tab = await (await Tab.open(context, "desktop", "scene=manor&stepped&tier=performance")).load();
  await tab.page.keyboard.down("KeyW");
  await tab.frame();
  await tab.frame(90);
  await tab.page.keyboard.up("KeyW");
  await tab.frame();
  const lit = (await tab.picture("manor")).share(isLamplit);
  await tab.press("KeyE", 2);
  const doused = (await tab.picture("manor-doused")).share(isLamplit);
  assert.ok(lit > 0.2 && doused < lit / 3, `${lit} and ${doused}`);
});

test("in the skirmish a tap sends the army on, which explores, and a button scans", async (context) => {
  const tab = await (await Tab.open(context, "phone", "scene=skirmish&stepped")).load();
  await tab.frame(2);
  const before = (await tab.picture("skirmish")).share(isGrass);
  const { width, height } = tab.page.viewportSize();
  await tab.page.touchscreen.tap(0.62 * width, 0.75 * height);
  await tab.frame();
  await tab.frame(400);
  await tab.frame(2);
  assert.ok((await tab.picture("skirmish-marched")).share(isGrass) > before + 0.01 && tab.data.blips > 5);
  await tab.page.getByText("Scan").tap();
  await tab.frame();
  assert.ok((await tab.frame(2)).nextScan > tab.data.tick);
});

for (const scene of ["manor", "skirmish"]) {
  test(`the script of ${scene} has the checksum of a native run`, async (context) => {
    const tab = await (await Tab.open(context, "phone", `scene=${scene}&stepped&script`)).load();
    await tab.runTo(1100);
    await tab.picture(`${scene}-script`);
    assertNativeChecksum(tab);
  });
}
