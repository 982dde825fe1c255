// The wasm module and its wrapper against the native program. `scripts/examples pixi` runs it:
//   node tests/wasm.mjs target/game target/release/sparkbox
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [game, program] = process.argv.slice(2);
const { Runtime, State } = await import(pathToFileURL(resolve(game, "sparkbox.js")));
const module = await WebAssembly.compile(readFileSync(resolve(game, "sparkbox.wasm")));
const sparkbox = (...words) => execFileSync(program, words, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
const asset = (name) => readFileSync(new URL(`../assets/effects/${name}`, import.meta.url));
const pictures = readdirSync(new URL("../assets/effects", import.meta.url)).filter((name) => name.endsWith(".png"));
const images = Object.fromEntries(pictures.map((name) => [name, asset(name)]));
assert.deepEqual(WebAssembly.Module.imports(module), []);

const names = sparkbox("list").split("\n").map((line) => line.split(/\s+/)).filter((words) => words[1] === "preset").map(([name]) => name);
assert(names.length >= 39);
for (const seconds of [0.25, 2]) {
  const { effects } = JSON.parse(sparkbox("check", ...names, "--seconds", `${seconds}`, "--json", "-"));
  for (const [index, name] of names.entries()) {
    const runtime = await Runtime.create(module, 250000);
    runtime.play(runtime.add(asset(`${name}.toml`), images), { seed: 0 });
    runtime.update(seconds);
    assert.equal(runtime.hash().toString(16).padStart(16, "0"), effects[index].state_hash, name);
    assert(runtime.draw().length > 0 || runtime.live() === 0 || seconds === 2, name);
  }
}

const runtime = await Runtime.create(module, 5000);
const other = await Runtime.create(module, 5000);
assert.throws(() => runtime.add(asset("missile.toml")), /missile\.png was not given/);
assert.throws(() => runtime.add("[[emitter]]\nbrust = 1"), /line 2.*burst/);
assert.throws(() => runtime.add(readFileSync(new URL("data/spark.plist", import.meta.url))), /sparkbox convert/);
assert.throws(() => runtime.add(Buffer.from("\ufeff[[emitter]]", "utf16le")), /UTF-8|binary/);
other.add("\ufeff[[emitter]]\r\nburst = 1");
await assert.rejects(Runtime.create(module, 0), /capacity/);
const missile = runtime.add(asset("missile.toml"), { "missile.png": asset("missile.png") });
other.add(asset("fire.toml"));
assert.throws(() => other.play(missile), /not added to this runtime/);
assert.throws(() => runtime.play(missile, { layer: 32 }), /layer/);
assert.throws(() => runtime.restore(new State()), /not saved/);

const shot = runtime.play(missile, { at: [10, 20], target: [0, 900], layer: 3, hue: 90, seed: 7n });
runtime.setWalls([-500, -300, 500, -300], 8);
runtime.setTarget(shot, -200, 0);
runtime.update(0.3);
assert.equal(runtime.draw({ layers: 1 }).length, 0);
assert.equal(runtime.draw({ layers: 1 << 3, yDown: true })[1], -runtime.draw()[1]);
const state = runtime.save();
runtime.update(9);
const events = runtime.events();
const arrival = events.find((event) => event.kind === "arrived");
assert(arrival.handle === shot && Math.hypot(arrival.position[0] + 200, arrival.position[1]) < 17);
assert(events.at(-1).kind === "ended" && !runtime.isAlive(shot));
assert.throws(() => other.restore(state), /not saved/);
runtime.restore(state);
assert(runtime.isAlive(shot));
runtime.update(9);
assert.deepEqual(runtime.events(), events);
runtime.freeState(state);

const dot = runtime.add("[[emitter]]\nburst = 1\nlife = 9\nspeed = 0\nsize = 10\ncolor = '#f00'");
const aura = runtime.play(dot, { attached: true });
runtime.update(0.1);
runtime.moveTo(aura, 100, 50);
runtime.reload(dot, "[[emitter]]\nburst = 1\nlife = 9\nspeed = 0\nsize = 10\ncolor = '#00f'");
runtime.update(0.1);
const quad = runtime.draw({ lookAt: [100, 0], zoom: 2, screen: [400, 400] });
assert.deepEqual([quad.length, Math.round(quad[0]), Math.round(quad[1])], [20, 190, 90]);
assert.deepEqual([...new Uint8Array(quad.buffer, quad.byteOffset + 16, 3)], [0, 0, 255]);
runtime.kill(aura);
assert.equal(runtime.live(), 0);
console.log(`wasm: ${names.length} presets have the native hashes, and the wrapper works`);
