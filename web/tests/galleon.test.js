import assert from "node:assert/strict";
import { test } from "node:test";

import { PIPELINES } from "./pipelines.js";
import { Tab } from "./tab.js";

const isFoam = ([r, g, b]) => Math.min(r, g, b) > 100;
/** The sea behind her, which is clear of the sun's glitter and of the buttons. */
const ASTERN = [0.4, 0.62, 0.66, 0.9];

test("the galleon gets under way, and she and the speedboat leave wakes", async (context) => {
  const tab = await (await Tab.open(context, "phone", "scene=galleon&stepped&tier=performance&camera=0,80,110")).load();
  await tab.frame(2);
  const before = (await tab.picture("galleon")).share(isFoam, ASTERN);
  await tab.runTo(1200);
  assert.ok((await tab.picture("galleon-holed")).share(isFoam, ASTERN) > before + 0.05);
  await tab.assertRan(PIPELINES.galleon);
});
