import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { PIPELINES } from "./pipelines.js";
import { Tab } from "./tab.js";

/** The flames show dimly through the room's smoke. */
const isFlame = ([r, g, b]) => r > 100 && g > 35 && r > 3 * b;

test("the house catches fire, with the checksum of a native run", async (context) => {
  const tab = await (await Tab.open(context, "phone", "scene=house&stepped&tier=performance")).load();
  await tab.frame(2);
  const before = (await tab.picture("house")).share(isFlame);
  await tab.runTo(1200);
  assert.ok((await tab.picture("house-burning")).share(isFlame) > before + 0.01);
  await tab.assertRan(PIPELINES.house);
  const { tick, checksum } = tab.data;
  const native = execFileSync(process.env.WELTER_DEMO, ["house", "--no-render", "--ticks", `${tick}`], { encoding: "utf8" });
  assert.equal(`house: tick ${tick}, checksum ${checksum}\n`, native);
});
