import assert from "node:assert/strict";
import { test } from "node:test";

import { PIPELINES } from "./pipelines.js";
import { DEVICES, Tab } from "./tab.js";

const [PITCH, DISTANCE] = [80, 46];
const PILLAR = [7, 5];
const METRES_A_TICK = 4.5 / 60;

/** Where a point is drawn by the camera that follows the player. */
function pixel(tab, picture, [x, z], y = 0) {
  const [sin, cos] = [Math.sin, Math.cos].map((it) => it((PITCH * Math.PI) / 180));
  const [right, south] = [x - tab.data.position[0], z - tab.data.position[2]];
  const scale = picture.height / 2 / Math.tan(Math.PI / 8) / (DISTANCE - south * cos - y * sin);
  return [picture.width / 2 + right * scale, picture.height / 2 + (south * sin - y * cos) * scale];
}

/** A square in the level, in shares of the picture. */
function boxAround(tab, picture, [x, z], half, y) {
  const corners = [-half, half].map((side) => pixel(tab, picture, [x + side, z + side], y));
  return corners.flatMap(([across, down]) => [across / picture.width, down / picture.height]);
}

/** The fog's opacity at each point of the floor in the last frame, from that and the same view in photo mode. */
async function measure(tab, name) {
  const fogged = await tab.picture(name);
  assert.equal((await tab.press("KeyP")).fogEnabled, false);
  const bare = await tab.picture(name && `${name}-photo`);
  assert.equal((await tab.press("KeyP")).fogEnabled, true);
  const light = (picture, point) => picture.at(...pixel(tab, picture, point))[0] ** 2.2;
  return Object.assign((point) => 1 - light(fogged, point) / light(bare, point), { bare });
}

async function walk(tab, ...points) {
  for (const [x, z] of points) {
    for (const [axis, goal, keys] of [[0, x, ["KeyA", "KeyD"]], [2, z, ["KeyW", "KeyS"]]]) {
      const ticks = Math.round((goal - tab.data.position[axis]) / METRES_A_TICK);
      if (Math.abs(ticks) < 3) continue;
      await tab.page.keyboard.down(keys[+(ticks > 0)]);
      await tab.frame(Math.abs(ticks));
      await tab.page.keyboard.up(keys[+(ticks > 0)]);
    }
  }
}

async function until(tab, isDone, what) {
  for (let frames = 0; !isDone(); frames++) {
    assert.ok(frames < 40, what);
    await tab.frame(30);
  }
}

const around = ([x, z], radius, angle) => [x + radius * Math.cos(angle), z + radius * Math.sin(angle)];

for (const device of Object.keys(DEVICES)) {
  test(`${device}: the dungeon`, async (context) => {
    const tab = await (await Tab.open(context, device, `scene=dungeon&stepped&fog=darkness&camera=0,${PITCH},${DISTANCE}`)).load();
    const guard = () => tab.data.guards.find((it) => it.name === "guard b");
    const assertEdge = (fog) => {
      const along = [1.5, 9, 12.6, 14.6].map((far) => fog([tab.data.position[0], tab.data.position[2] + far]));
      assert.ok(along[0] < 0.05 && along[1] < 0.05 && along[2] > 0.2 && along[2] < 0.85 && along[3] > 0.95, `${along}`);
    };

    await context.test("has the device's ray count", () => {
      context.diagnostic(JSON.stringify(tab.data));
      assert.equal(tab.data.rays, device === "phone" ? 128 : 192);
    });

    await context.test("is clear in the middle and fades at the edge, in the very frame of a long stride, and after a resize", async () => {
      await walk(tab, [3.5, 9]);
      assertEdge(await measure(tab, "dungeon"));
      await walk(tab, [3.5, 12]);
      assertEdge(await measure(tab));
      for (const size of [{ width: 620, height: 560 }, DEVICES[device].viewport]) {
        await tab.page.setViewportSize(size);
        for (let frames = 0; frames < 4; frames++) await tab.frame();
        assert.equal(await tab.page.evaluate(() => document.querySelector("canvas").width), size.width);
        assertEdge(await measure(tab));
      }
    });

    await context.test("turns one shadow round a pillar, with no spoke or seam", async () => {
      for (const way of [[[3.5, 5], [4.6, 5]], [[4.6, 2.8], [7, 2.8]], [[9.4, 2.8], [9.4, 5]]]) {
        await walk(tab, ...way);
        const [fog, here] = [await measure(tab, `pillar-${way[1][0]}`), way[1]];
        const toward = Math.atan2(PILLAR[1] - here[1], PILLAR[0] - here[0]);
        const arc = Array.from({ length: 41 }, (_, n) => fog(around(here, 4.8, toward + 0.025 * (n - 20))) > 0.5);
        assert.match(arc.map(Number).join(""), /^0+1{10,}0+$/);
      }
      await walk(tab, [11.5, 5], [11.5, 9]);
      const fog = await measure(tab);
      const ring = Array.from({ length: 180 }, (_, n) => fog(around([11.5, 9], 2.2, (n * Math.PI) / 90)));
      assert.ok(Math.max(...ring) < 0.1, `${ring}`);
    });

    await context.test("opens the fog and the guard's line of sight with the gate", async () => {
      await walk(tab, [15, 9]);
      assert.ok((await measure(tab))([22, 9]) > 0.9 && !guard().line_of_sight);
      if (device === "phone") {
        const box = await tab.page.getByText("Gate").evaluate((it) => it.getBoundingClientRect().toJSON());
        await tab.page.touchscreen.tap(box.x + 9, box.y + 9);
        await tab.frame(10);
      } else {
        await tab.press("KeyE", 10);
      }
      assert.ok((await measure(tab, "gate"))([22, 9]) < 0.1 && guard().line_of_sight);
    });

    await context.test("hides a guard behind cover, who still moves, and loses and regains the lock on it", async () => {
      const isDrawn = async (name) => {
        const [{ bare }, [x, , z]] = [await measure(tab, name), guard().position];
        return bare.share(([r, g]) => r > 1.8 * g && r > 70, boxAround(tab, bare, [x, z], 0.7, 1)) > 0.05;
      };
      await walk(tab, [33, 9], [35, 7]);
      await until(tab, () => guard().sees_player, "the guard never looks");
      assert.ok((await tab.press("Tab", 2)).target.locked && (await isDrawn("locked")));
      await walk(tab, [30, 9], [15, 9]);
      await tab.press("KeyE", 10);
      const before = guard().position;
      await tab.frame(20);
      assert.ok(!guard().visible && guard().position[0] !== before[0] && !(await isDrawn("hidden")));
      await until(tab, () => !tab.data.target.locked, "the lock holds");
      await tab.press("KeyE", 2);
      await walk(tab, [Math.min(guard().position[0] - 9, 33), 9]);
      await until(tab, () => tab.data.visibleEnemies > 0, "the guard is not found again");
      assert.ok((await tab.press("Tab", 2)).target.locked);
    });

    await context.test("draws blood, and no fog in a menu or between stages", async () => {
      const isBlood = ([r, g]) => r > 40 && r < 130 && r > 1.7 * g;
      // The floor is dimmed by the screen, where this fog would leave it black.
      const assertNoFog = (picture) => {
        const [x] = tab.data.position;
        assert.ok(picture.at(...pixel(tab, picture, [x < 26 ? x + 17 : x - 15.5, 7]))[0] > 15);
      };
      const stained = async (name) => {
        const [picture, [x, , z]] = [await tab.picture(name), tab.data.position];
        return picture.share(isBlood, boxAround(tab, picture, [x, z], 1.5, 0));
      };
      assert.equal((await tab.press("Escape")).fogEnabled, false);
      assertNoFog(await tab.picture("menu"));
      assert.equal((await tab.press("Escape")).fogEnabled, true);
      await walk(tab, [35, 9], [35, 7]);
      const clean = await stained();
      await until(tab, () => tab.data.health <= 2, "the player is not hit");
      await tab.frame(40);
      assert.ok((await stained("blood")) > clean + 0.01, "blood");
      await tab.assertRan(PIPELINES.dungeon);
      await until(tab, () => tab.data.health <= 0, "the player does not die");
      assert.equal((await tab.frame()).fogEnabled, false);
      assertNoFog(await tab.picture("transition"));
      await until(tab, () => tab.data.fogEnabled && tab.data.health === 5, "the stage does not start again");
    });
  });
}
