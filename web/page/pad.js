// Touch buttons for the scenes that are played with keys. The harbour draws its own.

/** @type {Record<string, [string, string, string?][]>} Labels, key codes, and places in the grid. */
const DEEDS = {
  coast: [["Crate", "KeyC"]],
  dungeon: [["Lock", "Tab"], ["Throw", "Space"], ["Gate", "KeyE"], ["Mop", "KeyC"], ["Bag", "KeyI"], ["Menu", "Escape"]],
  wildfire: [["Smoke", "KeyG"], ["Blast", "KeyB"], ["Douse", "KeyD"], ["Wind", "KeyW"], ["Rain", "KeyN"], ["Petrol", "KeyP"], ["Barrel", "KeyX"], ["Again", "KeyR"]],
  manor: [["Crouch", "KeyC"], ["Lamp", "KeyE"], ["Coin", "KeyQ"], ["Again", "KeyR"]],
  house: [["View", "KeyV"], ["Door", "KeyE"], ["Windows", "KeyW"], ["Douse", "KeyD"], ["Rain", "KeyN"], ["Again", "KeyR"]],
  galleon: [["View", "KeyV"], ["Jump", "KeyF"], ["Work", "KeyE"], ["Bail", "KeyB"], ["Shot", "KeyC"], ["Again", "KeyR"]],
  skirmish: [["Squad", "Tab"], ["Scan", "Space"], ["Again", "KeyR"]],
  crates: [["Calm", "Digit1"], ["Swell", "Digit3"], ["Storm", "Digit5"]],
};
/** @type {[string, string, string?][]} */
const ARROWS = [["↑", "KeyW", "1 / 2"], ["←", "KeyA", "2 / 1"], ["↓", "KeyS", "2 / 2"], ["→", "KeyD", "2 / 3"]];

/**
 * @param {string} scene
 * @param {HTMLCanvasElement} canvas
 * @returns {HTMLElement[]} The left and the right group.
 */
export function padFor(scene, canvas) {
  return [["coast", "dungeon", "galleon", "manor", "skirmish"].includes(scene) ? ARROWS : [], DEEDS[scene] ?? []].map((keys) => {
    const group = document.createElement("div");
    for (const [label, code, place = ""] of keys) {
      const button = group.appendChild(document.createElement("button"));
      button.textContent = label;
      button.style.gridArea = place;
      for (const [touch, key] of [["pointerdown", "keydown"], ["pointerup", "keyup"], ["pointercancel", "keyup"]]) {
        button.addEventListener(touch, (event) => {
          // The canvas lets go of every key if it loses the focus.
          event.preventDefault();
          canvas.dispatchEvent(new KeyboardEvent(key, { code }));
        });
      }
    }
    return group;
  });
}
