// The wasm runtime against three.quarks and @pixi/particle-emitter, in node: an update and the vertices of 10,000
// particles with spin and curves. The sides take turns. After `scripts/runtime wasm`:
//
//   npm install --prefix target/game/peers three@0.182.0 three.quarks@0.17.1 pixi.js@7.4.3 @pixi/particle-emitter@5.0.10
//   node benches/web.mjs target/game
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const game = resolve(process.argv[2]);
const peer = createRequire(resolve(game, "peers/index.js"));
const FRAME = 1 / 60, RATE = 5000, LIFE = 2, TURNS = 15;

// Each returns a function that runs a frame, and gives the number of particles in it.
async function sparkbox() {
  const { Runtime } = await import(pathToFileURL(resolve(game, "sparkbox.js")));
  const runtime = await Runtime.create(await WebAssembly.compile(readFileSync(resolve(game, "sparkbox.wasm"))), 12000);
  runtime.play(runtime.add(readFileSync(new URL("data/game.toml", import.meta.url))));
  return () => {
    runtime.update(FRAME);
    runtime.draw();
    return runtime.live();
  };
}

// Its update fills the attributes of one instance for each particle, and leaves the corners to the GPU.
function quarks() {
  const three = peer("three");
  const q = peer("three.quarks");
  const system = new q.ParticleSystem({
    duration: 5,
    looping: true,
    worldSpace: true,
    startLife: new q.ConstantValue(LIFE),
    startSpeed: new q.IntervalValue(100, 200),
    startSize: new q.IntervalValue(8, 16),
    startRotation: new q.IntervalValue(0, 2 * Math.PI),
    startColor: new q.ConstantColor(new q.Vector4(1, 1, 1, 1)),
    emissionOverTime: new q.ConstantValue(RATE),
    shape: new q.PointEmitter(),
    material: new three.MeshBasicMaterial(),
    renderMode: q.RenderMode.BillBoard,
    behaviors: [
      new q.ApplyForce(new q.Vector3(0, -1, 0), new q.ConstantValue(100)),
      new q.ColorOverLife(new q.Gradient([[new q.Vector3(1, 0.8, 0.4), 0], [new q.Vector3(1, 0.2, 0.1), 1]], [[1, 0], [0, 1]])),
      new q.SizeOverLife(new q.PiecewiseBezier([[new q.Bezier(1, 0.77, 0.53, 0.3), 0]])),
      new q.RotationOverLife(new q.IntervalValue(-Math.PI, Math.PI)),
    ],
  });
  const renderer = new q.BatchedRenderer();
  new three.Scene().add(renderer, system.emitter);
  renderer.addSystem(system);
  return () => {
    renderer.update(FRAME);
    return system.particleNum;
  };
}

// Its particles are sprites, whose corners PixiJS works out before it batches them.
function pixi() {
  const { Texture, BaseTexture } = peer("@pixi/core");
  const { Container } = peer("@pixi/display");
  const { Emitter } = peer("@pixi/particle-emitter");
  const container = new Container().addChild(new Container());
  const curve = (from, to) => ({ list: [{ time: 0, value: from }, { time: 1, value: to }] });
  const emitter = new Emitter(container, {
    lifetime: { min: LIFE, max: LIFE },
    frequency: 1 / RATE,
    maxParticles: 12000,
    pos: { x: 0, y: 0 },
    behaviors: [
      { type: "alpha", config: { alpha: curve(1, 0) } },
      { type: "scale", config: { scale: curve(1, 0.3), minMult: 0.5 } },
      { type: "color", config: { color: curve("ffd070", "ff3010") } },
      { type: "moveAcceleration", config: { minStart: 100, maxStart: 200, accel: { x: 0, y: 100 }, rotate: false } },
      { type: "rotation", config: { minStart: 0, maxStart: 360, minSpeed: -180, maxSpeed: 180, accel: 0 } },
      { type: "textureSingle", config: { texture: new Texture(new BaseTexture(null, { width: 16, height: 16 })) } },
    ],
  });
  return () => {
    emitter.update(FRAME);
    container.updateTransform();
    for (const sprite of container.children) sprite.calculateVertices();
    return emitter.particleCount;
  };
}

function nanosecondsEach(frame, frames) {
  let particles = 0;
  const started = performance.now();
  for (let count = 0; count < frames; count++) particles += frame();
  return ((performance.now() - started) * 1e6) / particles;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const own = await sparkbox();
nanosecondsEach(own, 600);
for (const [name, other] of [["three.quarks", quarks()], ["@pixi/particle-emitter", pixi()]]) {
  nanosecondsEach(other, 200);
  const turns = Array.from({ length: TURNS }, () => [nanosecondsEach(other, 20), nanosecondsEach(own, 200)]);
  const [theirs, ours] = [0, 1].map((side) => median(turns.map((turn) => turn[side])).toFixed(0));
  const ratio = median(turns.map(([first, second]) => first / second)).toFixed(1);
  console.log(`${ratio} times as fast as ${name}: ${ours} against ${theirs} ns, with ${own()} and ${other()} particles`);
}
