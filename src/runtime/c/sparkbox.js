// @ts-check
// sparkbox's runtime for JavaScript: a wrapper of the functions of sparkbox.h, as sparkbox.wasm exports them.
// docs/runtime.md is its manual. The world has y up. A call that fails throws an Error, and changes nothing.

/**
 * @typedef {number & { readonly effect: unique symbol }} Effect An effect that has been added to one runtime.
 * @typedef {number & { readonly handle: unique symbol }} Handle One start. Once that has ended, it does nothing.
 * @typedef {readonly number[]} Point x, y and perhaps z.
 * @typedef {Uint8Array | ArrayBuffer | string} Bytes
 * @typedef {{ at?: Point, angle?: number, scale?: number, target?: Point, hue?: number, floor?: number,
 *   layer?: number, seed?: number | bigint, attached?: boolean }} Play
 * @typedef {{ lookAt?: Point, zoom?: number, screen?: Point, yDown?: boolean, perspective?: number,
 *   pixelSize?: number, layers?: number }} View
 * @typedef {{ handle: Handle, kind: "arrived" | "impact" | "ended", position: [number, number, number] }} Event
 * @typedef {{ pixels: Uint8Array, width: number, height: number, revision: number }} Atlas
 * @typedef {Record<string, (...values: (number | bigint)[]) => number>} Functions
 */

/** A vertex is x, y, u and v as floats, and then premultiplied red, green, blue and alpha as bytes. */
export const VERTEX_BYTES = 20;
const EVENT_BYTES = 20;
const FILE_BYTES = 12;
const EVENT_KINDS = /** @type {const} */ (["arrived", "impact", "ended"]);
const HAS_TARGET = 1, HAS_FLOOR = 2, HAS_SEED = 4, ATTACHED = 8;
/** The byte offsets of the fields that follow the floats, in the header's options for playing and for a view. */
const PLAY_LAYER = 40, PLAY_FLAGS = 44, PLAY_SEED = 48;
const VIEW_HIDDEN_LAYERS = 28, VIEW_FLAGS = 32;
/** Room for a call's options, and then for its results. */
const OPTIONS_BYTES = 64, RESULTS_BYTES = 16;
const ORIGIN = [0, 0, 0];

/** What `Runtime.save` fills. It lives in its runtime's memory. */
export class State {
  /** @type {Runtime | undefined} */
  owner;
  address = 0;
}

/** Each runtime has its own instance of the module, so its memory is freed when it is garbage-collected. */
export class Runtime {
  #functions;
  #memory;
  #cachedView;
  #options;
  #results;
  #runtime;
  /** Two instances of the module may give out the same ids, so each runtime XORs its ids with a random mask. */
  #mask = (Math.random() * 2 ** 24) << 8;

  /**
   * @param {WebAssembly.Module} module sparkbox.wasm, as `WebAssembly.compileStreaming(fetch(url))` gives it.
   * @param {number} capacity The most particles and segments of ribbons.
   */
  static async create(module, capacity) {
    return new Runtime(await WebAssembly.instantiate(module), capacity);
  }

  /** @private @param {WebAssembly.Instance} instance @param {number} capacity */
  constructor(instance, capacity) {
    this.#functions = /** @type {Functions} */ (instance.exports);
    this.#memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
    this.#cachedView = new DataView(this.#memory.buffer);
    this.#options = this.#functions.sbx_allocate(OPTIONS_BYTES + RESULTS_BYTES);
    this.#results = this.#options + OPTIONS_BYTES;
    this.#check(this.#functions.sbx_new(capacity < 2 ** 32 ? capacity : 0, this.#results));
    this.#runtime = this.#result(0);
  }

  /** @param {Bytes} effect @param {Record<string, Bytes>} images By the names that the effect gives them. */
  add(effect, images = {}) {
    this.#withFiles(effect, images, (files, count) => this.#functions.sbx_add(this.#runtime, files, count, this.#results));
    return /** @type {Effect} */ (this.#result(0) ^ this.#mask);
  }

  /** @param {Effect} id @param {Bytes} effect @param {Record<string, Bytes>} images */
  reload(id, effect, images = {}) {
    this.#withFiles(effect, images, (files, count) => this.#functions.sbx_reload(this.#runtime, id ^ this.#mask, files, count));
  }

  /** @param {ArrayLike<number>} segments x and y of one end and of the other, for each. @param {number} thickness */
  setWalls(segments, thickness) {
    if (segments.length % 4 !== 0) throw new Error("each segment needs four numbers");
    const floats = Float32Array.from(segments).buffer;
    this.#withCopies([floats], ([ends]) => this.#functions.sbx_set_walls(this.#runtime, ends, segments.length / 4, thickness));
  }

  /** @param {Effect} effect @param {Play} options */
  play(effect, { at = ORIGIN, angle = 0, scale = 1, target, hue = 0, floor, layer = 0, seed, attached } = {}) {
    const [x, y, z = 0] = at;
    const [targetX, targetY, targetZ = 0] = target ?? ORIGIN;
    this.#setFloats(x, y, z, angle, scale, targetX, targetY, targetZ, hue, floor ?? 0);
    let flags = attached ? ATTACHED : 0;
    if (target !== undefined) flags |= HAS_TARGET;
    if (floor !== undefined) flags |= HAS_FLOOR;
    if (seed !== undefined) flags |= HAS_SEED;
    this.#view.setUint32(this.#options + PLAY_LAYER, layer, true);
    this.#view.setUint32(this.#options + PLAY_FLAGS, flags, true);
    this.#view.setBigUint64(this.#options + PLAY_SEED, BigInt(seed ?? 0), true);
    this.#check(this.#functions.sbx_play(this.#runtime, effect ^ this.#mask, this.#options, this.#results));
    return /** @type {Handle} */ (this.#result(0));
  }

  /** @param {Handle} handle @param {number} x @param {number} y */
  moveTo(handle, x, y, z = 0) {
    this.#check(this.#functions.sbx_move_to(this.#runtime, handle, x, y, z));
  }

  /** @param {Handle} handle @param {number} degrees */
  turnTo(handle, degrees) {
    this.#check(this.#functions.sbx_turn_to(this.#runtime, handle, degrees));
  }

  /** @param {Handle} handle @param {number} x @param {number} y */
  setTarget(handle, x, y, z = 0) {
    this.#check(this.#functions.sbx_set_target(this.#runtime, handle, x, y, z));
  }

  /** Ends its births. @param {Handle} handle */
  stop(handle) {
    this.#check(this.#functions.sbx_stop(this.#runtime, handle));
  }

  /** Ends its particles too. @param {Handle} handle */
  kill(handle) {
    this.#check(this.#functions.sbx_kill(this.#runtime, handle));
  }

  /** @param {Handle} handle */
  isAlive(handle) {
    this.#check(this.#functions.sbx_is_alive(this.#runtime, handle, this.#results));
    return this.#view.getUint8(this.#results) !== 0;
  }

  /** The number of living particles. */
  live() {
    this.#check(this.#functions.sbx_live(this.#runtime, this.#results));
    return this.#result(0);
  }

  /** @param {number} seconds */
  update(seconds) {
    this.#check(this.#functions.sbx_update(this.#runtime, seconds));
  }

  /** The events of the last update. @returns {Event[]} */
  events() {
    this.#check(this.#functions.sbx_events(this.#runtime, this.#results, this.#results + 4));
    const view = this.#view;
    return Array.from({ length: this.#result(1) }, (_, index) => {
      const at = this.#result(0) + index * EVENT_BYTES;
      return {
        handle: /** @type {Handle} */ (view.getUint32(at, true)),
        kind: EVENT_KINDS[view.getUint32(at + 4, true) - 1],
        position: [view.getFloat32(at + 8, true), view.getFloat32(at + 12, true), view.getFloat32(at + 16, true)],
      };
    });
  }

  /** The vertices, four to a quad. They lie in the module's memory, so upload them before the next call. @param {View} view */
  draw({ lookAt = ORIGIN, zoom = 1, screen = ORIGIN, yDown, perspective = 0, pixelSize = 1, layers = ~0 } = {}) {
    this.#setFloats(lookAt[0], lookAt[1], zoom, screen[0], screen[1], perspective, pixelSize);
    this.#view.setUint32(this.#options + VIEW_HIDDEN_LAYERS, ~layers, true);
    this.#view.setUint32(this.#options + VIEW_FLAGS, yDown ? 1 : 0, true);
    this.#check(this.#functions.sbx_draw(this.#runtime, this.#options, this.#results, this.#results + 4));
    return new Float32Array(this.#memory.buffer, this.#result(0), (this.#result(1) * VERTEX_BYTES) / 4);
  }

  /** Its premultiplied RGBA pixels lie in the module's memory too. @returns {Atlas} */
  atlas() {
    this.#check(this.#functions.sbx_atlas(this.#runtime, this.#results));
    const width = this.#result(1);
    const height = this.#result(2);
    const pixels = new Uint8Array(this.#memory.buffer, this.#result(0), width * height * 4);
    return { pixels, width, height, revision: this.#result(3) };
  }

  /** Use a state again, or free it: the garbage collector does not. @param {State} state */
  save(state = new State()) {
    if (state.owner !== this) state.owner?.freeState(state);
    this.#view.setUint32(this.#results, state.address, true);
    this.#check(this.#functions.sbx_save(this.#runtime, this.#results));
    state.address = this.#result(0);
    state.owner = this;
    return state;
  }

  /** @param {State} state */
  restore(state) {
    this.#check(this.#functions.sbx_restore(this.#runtime, this.#addressOf(state)));
  }

  /** @param {State} state */
  freeState(state) {
    this.#functions.sbx_free_state(this.#addressOf(state));
    state.address = 0;
    state.owner = undefined;
  }

  /** A digest of every particle, which is the same on every machine. */
  hash() {
    this.#check(this.#functions.sbx_hash(this.#runtime, this.#results));
    return this.#view.getBigUint64(this.#results, true);
  }

  /** @param {State} state */
  #addressOf(state) {
    if (state.owner !== this) throw new Error("the state was not saved by this runtime");
    return state.address;
  }

  /** The memory has a new buffer each time that it grows. */
  get #view() {
    if (this.#cachedView.buffer !== this.#memory.buffer) this.#cachedView = new DataView(this.#memory.buffer);
    return this.#cachedView;
  }

  /** @param {number} index */
  #result(index) {
    return this.#view.getUint32(this.#results + 4 * index, true);
  }

  /** @param {number[]} values */
  #setFloats(...values) {
    values.forEach((value, index) => this.#view.setFloat32(this.#options + 4 * index, value, true));
  }

  /** @param {number} message */
  #check(message) {
    if (message === 0) return;
    const rest = new Uint8Array(this.#memory.buffer, message >>> 0);
    throw new Error(new TextDecoder().decode(rest.subarray(0, rest.indexOf(0))));
  }

  /** Copies `items` into the module for one call. @param {Bytes[]} items @param {(addresses: number[], sizes: number[]) => number} call */
  #withCopies(items, call) {
    const arrays = items.map((item) => (typeof item === "string" ? new TextEncoder().encode(item) : new Uint8Array(item)));
    const sizes = arrays.map((array) => array.length);
    const addresses = sizes.map((size) => this.#functions.sbx_allocate(size) >>> 0);
    try {
      if (addresses.includes(0)) throw new Error("there is not enough memory for the arguments");
      arrays.forEach((array, index) => new Uint8Array(this.#memory.buffer).set(array, addresses[index]));
      this.#check(call(addresses, sizes));
    } finally {
      addresses.forEach((address, index) => address && this.#functions.sbx_deallocate(address, sizes[index]));
    }
  }

  /** @param {Bytes} effect @param {Record<string, Bytes>} images @param {(files: number, count: number) => number} call */
  #withFiles(effect, images, call) {
    const names = ["effect", ...Object.keys(images)].map((name) => name + "\0");
    const count = names.length;
    this.#withCopies([effect, ...Object.values(images), ...names, new ArrayBuffer(count * FILE_BYTES)], (addresses, sizes) => {
      const files = addresses[2 * count];
      for (let index = 0; index < count; index++) {
        new Uint32Array(this.#memory.buffer, files + index * FILE_BYTES, 3).set([addresses[count + index], addresses[index], sizes[index]]);
      }
      return call(files, count);
    });
  }
}
