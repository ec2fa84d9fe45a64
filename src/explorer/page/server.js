// Requests to the program. A reply is a stream of frames, as reply.hpp describes it.

/** @typedef {import("./types.js").Frame} Frame */

const ARRAYS = { float64: Float64Array, int32: Int32Array, uint8: Uint8Array };
const NEWLINE = 10;
const BUSY = 429;
const ATTEMPTS = 10;

/** A stream's bytes, taken by the line or by the count. */
class Bytes {
  /** @param {ReadableStream<Uint8Array>} stream */
  constructor(stream) {
    this.reader = stream.getReader();
    this.held = new Uint8Array();
  }

  /** Returns false at the end of the stream. */
  async fill() {
    this.held = this.held.length > 0 ? this.held : ((await this.reader.read()).value ?? this.held);
    return this.held.length > 0;
  }

  /** @param {number} count */
  take(count) {
    const taken = this.held.subarray(0, count);
    this.held = this.held.subarray(count);
    return taken;
  }

  /** Null at the end of the stream. */
  async line() {
    const decoder = new TextDecoder();
    let text = "";
    while (await this.fill()) {
      const end = this.held.indexOf(NEWLINE);
      text += decoder.decode(this.take(end < 0 ? Infinity : end + 1), { stream: true });
      if (end >= 0) return text.trim();
    }
    return null;
  }

  /** @param {number} count */
  async block(count) {
    const block = new Uint8Array(count);
    for (let filled = 0; filled < count; ) {
      if (!(await this.fill())) throw new Error("the reply was cut short");
      const part = this.take(count - filled);
      block.set(part, filled);
      filled += part.length;
    }
    return block.buffer;
  }
}

/**
 * @param {string} name
 * @param {object} request
 * @param {AbortSignal} [signal] Cancels the work in the program too.
 * @returns {AsyncGenerator<Frame>}
 */
export async function* frames(name, request, signal) {
  const address = new URL(name, import.meta.url);
  const headers = { "Content-Type": "application/json" };
  const post = () =>
    fetch(address, { method: "POST", headers, body: JSON.stringify(request), signal });
  try {
    let response = await post();
    for (let attempt = 1; response.status === BUSY && attempt < ATTEMPTS; attempt++) {
      await new Promise((resolve) => setTimeout(resolve, 30 * attempt));
      response = await post();
    }
    if (!response.ok || !response.body) throw new Error((await response.json()).error);
    const bytes = new Bytes(response.body);
    for (let line; (line = await bytes.line()) !== null; ) {
      if (line === "") continue;
      const header = JSON.parse(line);
      if (header.error) throw new Error(header.error);
      const arrays = new Map();
      for (const array of header.arrays) {
        const type = ARRAYS[/** @type {keyof typeof ARRAYS} */ (array.type)];
        arrays.set(array.name, new type(await bytes.block(array.bytes)));
      }
      signal?.throwIfAborted();
      yield { header, arrays };
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new Error("The explorer does not answer. Is `chaosweep explore` still running?");
  }
}

/**
 * The one frame of a short reply.
 * @param {string} name
 * @param {object} request
 */
export async function ask(name, request) {
  let last;
  for await (const frame of frames(name, request)) last = frame;
  if (!last) throw new Error("the reply was empty");
  return last;
}

/**
 * Runs `work` one call at a time. Calls that come meanwhile become a single one after it.
 * @param {() => Promise<void>} work
 */
export function serial(work) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
