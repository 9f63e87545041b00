// What the compiler adds to a plan that needs it. Each constant is compiled as a script's own code is,
// so every pass follows it. Here a name means another of these constants, a global, or $form(…), a
// form of spec/expressions.md.
//
// A script reaches a$b as a.b, and global$a as a. The file is read a second time, with async and await out of their
// comments, and that reading gives asyncName for each name.

// Keys

const propertyKey = key => (Object(key) === key ? (holder => Object.keys(holder)[0] ?? Object.getOwnPropertySymbols(holder)[0])({ [key]: 0 }) : key);

// Gives an index past the end of so many arguments a key that is no index.
const argumentKey = (count, key) => (typeof key !== "symbol" && `${key}` >= count ? "past " + key : key);

// Iteration

const iteratorOf = (source, name) => (typeof source?.[Symbol.iterator] === "function" ? source[Symbol.iterator]() : $throw(new TypeError(name + " is not iterable")));

const awaitingIteratorOf = (source, name) => {
  if (typeof source?.[Symbol.asyncIterator] === "function") return source[Symbol.asyncIterator]();
  const iterator = typeof source?.[Symbol.iterator] === "function" ? source[Symbol.iterator]() : $throw(new TypeError(name + " is not iterable"));
  const settled = how => iterator[how] && (sent => {
    const step = iterator[how](sent);
    return Promise.resolve(step.value).then(value => ({ value, done: step.done }));
  });
  return { next: settled("next"), return: settled("return"), throw: settled("throw") ?? (error => Promise.reject(error)) };
};

const checkedStep = step => (typeof step === "object" ? step : $throw(new TypeError(`Iterator result ${step} is not an object`)));

// Gives the first elements of a sequence, or all if most is undefined. Any other value stays as it is.
const drained = (source, most) => {
  const method = source?.[Symbol.iterator];
  if (typeof method !== "function" || method === [][Symbol.iterator]) return source;
  const iterator = source[Symbol.iterator](), all = [];
  while (all.length !== most) {
    const step = iterator.next();
    if (typeof step !== "object") throw new TypeError(`Iterator result ${step} is not an object`);
    if (step.done) return all;
    all.push(step.value);
  }
  iterator.return?.();
  return all;
};

const mapped = (source, map, self) => {
  if (!source?.[Symbol.iterator]) return Array.from(source, map, self);
  const all = [];
  for (const element of source) all.push(map ? map.call(self, element, all.length) : element);
  return all;
};

const Array$fromAsync = async (source, map) => {
  const all = [];
  for await (const element of source[Symbol.asyncIterator] ?? source[Symbol.iterator] ? source : Array.from(source))
    all.push(map ? await map(element, all.length) : element);
  return all;
};

// Generators. A body runs to its next yield, and gives { value, done }, { delegate } for yield*, or nothing at its end.

const resumer = body => {
  let started, running, delegate;
  return /*async*/ (how, value) => {
    if (running) throw new TypeError("Generator is already running");
    running = true;
    try {
      while (body && (started ||= how === "next")) {
        if (delegate) {
          try {
            const step = delegate[how] ? /*await*/ delegate[how](value) : how === "return" ? { value, done: true } : undefined;
            if (!step) {
              /*await*/ delegate.return?.();
              throw new TypeError("The iterator does not provide a '" + how + "' method");
            }
            if (!step.done) return step;
            if (how === "throw") how = "next";
            value = step.value;
          } catch (error) {
            how = "throw", value = error;
          }
        }
        const run = body;
        body = undefined;
        const step = (/*await*/ run(how, value)) ?? { value: undefined, done: true };
        if (!step.done) body = run;
        if (!(delegate = step.delegate)) return step;
        how = "next", value = undefined;
      }
      body = undefined;
      if (how === "throw") throw value;
      return { value: how === "return" ? value : undefined, done: true };
    } finally {
      running = false;
    }
  };
};

const Generator = class {
  #resume;
  constructor(body) { this.#resume = resumer(body) }
  next(value) { return this.#resume("next", value) }
  return(value) { return this.#resume("return", value) }
  throw(error) { return this.#resume("throw", error) }
  [Symbol.iterator]() { return this }
  get [Symbol.toStringTag]() { return "Generator" }
};

const GeneratorWithHelpers = class extends Generator {
  *map(f) { let i = 0; for (const x of this) yield f(x, i++) }
  *filter(f) { let i = 0; for (const x of this) if (f(x, i++)) yield x }
  *flatMap(f) { let i = 0; for (const x of this) yield* f(x, i++) }
  *drop(n) { for (const x of this) if (--n <= -1) yield x }
  *take(n) { if (n < 1) this.return(); for (const x of this) { yield x; if (--n < 1) break } }
  toArray() { return [...this] }
  forEach(f) { let i = 0; for (const x of this) f(x, i++) }
  find(f) { let i = 0; for (const x of this) if (f(x, i++)) return x }
  some(f) { let i = 0; for (const x of this) if (f(x, i++)) return true; return false }
  every(f) { return !this.some((x, i) => !f(x, i)) }
  reduce(f, ...total) {
    let i = 0;
    for (const x of this) total[0] = total.length ? f(total[0], x, i) : x, i++;
    if (!total.length) throw new TypeError("Reduce of a done iterator with no initial value");
    return total[0];
  }
};

const AsyncGenerator = class {
  #resume;
  #last;
  #waiting = 0;
  constructor(body) { this.#resume = asyncResumer(body) }
  #queue(how, value) {
    const resumed = () => (how === "return" && value instanceof Promise
      ? value.then(value => this.#resume(how, value), error => this.#resume("throw", error)) : this.#resume(how, value));
    const run = () => resumed().finally(() => this.#waiting--);
    return (this.#last = this.#waiting++ ? this.#last.then(run, run) : run());
  }
  next(value) { return this.#queue("next", value) }
  return(value) { return this.#queue("return", value) }
  throw(error) { return this.#queue("throw", error) }
  [Symbol.asyncIterator]() { return this }
  get [Symbol.toStringTag]() { return "AsyncGenerator" }
};

// Objects with a then method

const adopted = value => (value instanceof Promise || typeof value?.then !== "function" ? value : new Promise((resolve, reject) => {
  queueMicrotask(() => {
    try {
      value.then(result => resolve(adopted(result)), reject);
    } catch (error) {
      reject(error);
    }
  });
}));

const allAdopted = values => Array.from(values).map(value => adopted(value));

const adopting = f => (typeof f === "function" ? (...args) => adopted(f(...args)) : f);

// Objects

const inheriting = (prototype, properties) => {
  const Heir = function Object() {};
  if (prototype !== null) Heir.prototype = prototype;
  const object = prototype === null ? Object.create(null) : new Heir();
  return properties ? Object.defineProperties(object, properties) : object;
};

const keyOf = value => (typeof value === "symbol" ? value : `${value}`);

const isInWrapped = (key, value) => (Object(value) === value ? key in value : value?.[key] !== undefined);

const reflected = value => (Object(value) === value ? value : $throw(new TypeError("Reflect called on non-object")));

const Reflect$apply = (f, self, list) => f.apply(self, list);
const Reflect$construct = (Class, list) => new Class(...Array.from(list));
const Reflect$deleteProperty = (object, key) => delete reflected(object)[key];
const Reflect$get = (object, key) => reflected(object)[key];
const Reflect$getPrototypeOf = object => Object.getPrototypeOf(reflected(object));
const Reflect$has = (object, key) => key in object;
const Reflect$ownKeys = object => Object.getOwnPropertyNames(reflected(object)).concat(Object.getOwnPropertySymbols(object));
const Reflect$set = (object, key, value) => {
  "use strict";
  try {
    object[key] = value;
  } catch (error) {
    if (/^Cannot (assign to read only|add) property/.test(error?.message)) return false;
    throw error;
  }
  return true;
};

const proxyOf = (target, handler) => {
  const proxy = $accessors({}, {
    [Symbol.for("callplan.proxy")]: (operation, key, value) => {
      const trap = handler[operation];
      switch (operation) {
        case "get": return trap ? trap.call(handler, target, key, proxy) : target[key];
        case "set": return trap ? trap.call(handler, target, key, value, proxy) : Reflect$set(target, key, value);
        case "has": return trap ? trap.call(handler, target, key) : key in target;
        case "deleteProperty": return trap ? trap.call(handler, target, key) : delete target[key];
        case "hasOwn": return Object.hasOwn(target, key);
        case "instanceof": return target instanceof key;
      }
      const keys = Object.keys(target).concat(Object.getOwnPropertySymbols(target).filter(key => ({}).propertyIsEnumerable.call(target, key)));
      return trap ? Array.from(trap.call(handler, target)).filter(key => keys.includes(key)) : keys;
    },
  }, {});
  return proxy;
};

const encodeInto = (encoder, text, bytes) => {
  let read = 0, written = 0;
  for (const character of Array.from(String(text))) {
    const encoded = encoder.encode(character);
    if (written + encoded.length > bytes.length) break;
    bytes.set(encoded, written);
    read += character.length, written += encoded.length;
  }
  return { read, written };
};

// Node's globals

const global$setImmediate = (f, ...args) => setTimeout(f, 0, ...args);

const global$setInterval = (f, ms, ...args) => {
  const timer = {}, tick = () => {
    timer.id = setTimeout(tick, ms);
    f(...args);
  };
  timer.id = setTimeout(tick, ms);
  return timer;
};

const global$clearInterval = timer => clearTimeout(typeof timer === "object" ? timer?.id : timer);

const DOMException = class DOMException extends Error {
  get name() { return "AbortError" }
  get code() { return 20 }
};

// A signal shows a state that its controller changes.
const AbortSignal = class AbortSignal {
  #state;
  constructor(state) { this.#state = state }
  get aborted() { return this.#state.reason !== undefined }
  get reason() { return this.#state.reason }
  get onabort() { return this.#state.onabort ?? null }
  set onabort(listener) {
    this.#state.onabort = listener;
    this.addEventListener("abort", this.#state.handler ??= event => this.#state.onabort?.call(this, event));
  }
  throwIfAborted() { if (this.aborted) throw this.reason }
  addEventListener(type, listener) { if (type === "abort") this.#state.listeners.add(listener) }
  removeEventListener(type, listener) { if (type === "abort") this.#state.listeners.delete(listener) }
  get [Symbol.toStringTag]() { return "AbortSignal" }
};

const global$AbortController = class AbortController {
  #state = { listeners: new Set() };
  #signal = new AbortSignal(this.#state);
  get signal() { return this.#signal }
  abort(reason = new DOMException("This operation was aborted")) {
    if (this.#signal.aborted) return;
    this.#state.reason = reason;
    this.#state.listeners.forEach(listener => listener?.call(this.#signal, { type: "abort", target: this.#signal }));
  }
  get [Symbol.toStringTag]() { return "AbortController" }
};

const global$Blob = class Blob {
  #bytes;
  #type;
  constructor(parts = [], options) {
    const bytesOf = part => (ArrayBuffer.isView(part) ? new Uint8Array(part.buffer, part.byteOffset, part.byteLength) : Buffer.from(part instanceof ArrayBuffer ? part : String(part)));
    this.#bytes = Buffer.concat(Array.from(parts).map(part => (part instanceof Blob ? part.#bytes : bytesOf(part))));
    this.#type = String(options?.type ?? "").replace(/^.*[^ -~].*$/s, "").toLowerCase();
  }
  get size() { return this.#bytes.length }
  get type() { return this.#type }
  slice(start, end, type) { return new Blob([this.#bytes.subarray(start, end)], { type }) }
  async text() { return new TextDecoder().decode(this.#bytes) }
  async arrayBuffer() { return new Uint8Array(this.#bytes).buffer }
  get [Symbol.toStringTag]() { return "Blob" }
};

// Node's modules

const extendsError = f => f === Error || typeof f === "function" && extendsError(Object.getPrototypeOf(f));

// Checks the list of what a function threw against a class, a pattern, a test or some properties.
const checkThrown = (what, thrown, expected, message) => {
  if (typeof expected === "string") message = expected, expected = undefined;
  const error = thrown[0], fail = text => node$assert.fail(message ?? text);
  if (!thrown.length) node$assert.fail("Missing expected " + what + (expected?.name ? " (" + expected.name + ")" : "") + (message ? ": " + message : "."));
  if (expected instanceof RegExp) node$assert.match(String(error), expected, message);
  else if (typeof expected !== "function") Object.entries(expected instanceof Error ? { ...expected, name: expected.name, message: expected.message } : expected ?? {})
    .forEach(([key, value]) => (value instanceof RegExp ? value.test(error[key]) : node$util.isDeepStrictEqual(error[key], value)) || fail(`The error's ${key} is not as expected`));
  else if (error instanceof expected) return;
  else if (!extendsError(expected)) expected(error) === true || fail("The validation function is expected to return \"true\"");
  else fail(`The error is expected to be an instance of "${expected.name}". Received "${error?.name}"\n\nError message:\n\n${error?.message}`);
};

const node$assert$throws = (f, expected, message) => {
  if (typeof f !== "function") throw new TypeError('The "fn" argument must be of type function');
  const thrown = [];
  try {
    f();
  } catch (error) {
    thrown.push(error);
  }
  checkThrown("exception", thrown, expected, message);
};

const node$assert$rejects = async (f, expected, message) => checkThrown("rejection", await (typeof f === "function" ? f() : f).then(() => [], error => [error]), expected, message);

const node$assert$strict$throws = node$assert$throws;
const node$assert$strict$rejects = node$assert$rejects;

const node$buffer$isUtf8 = bytes => Buffer.from(Buffer.from(bytes).toString()).equals(Buffer.from(bytes));

const node$url$pathToFileURL = path => new URL("file://" + node$path.resolve(path).replace(/[%?#\\\t\r\n]/g, encodeURIComponent) + (/[^/]\/+$/.test(path) ? "/" : ""));

const node$url$fileURLToPath = url => {
  const { protocol, host, pathname } = new URL(url);
  if (protocol !== "file:") throw new TypeError("The URL must be of scheme file");
  if (host) throw new TypeError('File URL host must be "localhost" or empty on linux');
  if (/%2f/i.test(pathname)) throw new TypeError("File URL path must not include encoded / characters");
  return decodeURIComponent(pathname);
};

const node$util$inherits = (Child, Parent) => void Object.setPrototypeOf(Child.prototype, Parent.prototype);

const node$timers$promises$setTimeout = (ms, value) => new Promise(resolve => setTimeout(resolve, ms, value));
const node$timers$promises$setImmediate = value => new Promise(resolve => setTimeout(resolve, 0, value));

const node$util$promisify = f => (f === setTimeout ? node$timers$promises$setTimeout : function (...args) {
  return new Promise((resolve, reject) => f.call(this, ...args, (error, value) => (error ? reject(error) : resolve(value))));
});

const node$querystring$escape = text => encodeURIComponent(text);
const node$querystring$unescape = text => new URLSearchParams("=" + String(text).replace(/[+&]/g, encodeURIComponent)).get("");

const node$querystring$stringify = (fields, separator, sign) => Object.entries(typeof fields === "object" && fields || {}).flatMap(([key, values]) => [values].flat().map(value => {
  const isShown = Number.isFinite(value) || ["string", "bigint", "boolean"].includes(typeof value);
  return encodeURIComponent(key) + (sign || "=") + (isShown ? encodeURIComponent(value) : "");
})).join(separator || "&");

const node$querystring$parse = (query, separator, sign) => {
  const fields = Object.create(null), decoded = text => node$querystring$unescape(text.replaceAll("+", " "));
  (typeof query === "string" ? query : "").split(separator || "&", 1000).filter(Boolean).forEach(pair => {
    const parts = pair.split(sign || "="), key = decoded(parts[0]), value = decoded(parts.slice(1).join(sign || "="));
    fields[key] = key in fields ? [fields[key], value].flat() : value;
  });
  return fields;
};

const node$events$EventEmitter = class EventEmitter {
  static EventEmitter = this;
  static default = this;
  static once(emitter, name) {
    return new Promise((resolve, reject) => {
      emitter.once(name, (...args) => { emitter.off("error", reject); resolve(args) });
      if (name !== "error") emitter.once("error", reject);
    });
  }
  _events = Object.create(null);
  _eventsCount = 0;
  _maxListeners;
  #of(name) { return [this._events[name] ?? []].flat() }
  #keep(name, listeners) {
    if (listeners.length) this._events[name] = listeners.length > 1 ? listeners : listeners[0];
    else delete this._events[name];
    this._eventsCount = this.eventNames().length;
    return this;
  }
  #add(name, listener, first) {
    if (typeof listener !== "function") throw new TypeError('The "listener" argument must be of type function');
    if (this._events.newListener) this.emit("newListener", name, listener.listener ?? listener);
    return this.#keep(name, first ? [listener].concat(this.#of(name)) : this.#of(name).concat(listener));
  }
  on(name, listener) { return this.#add(name, listener) }
  addListener(name, listener) { return this.#add(name, listener) }
  prependListener(name, listener) { return this.#add(name, listener, true) }
  once(name, listener) {
    let fired;
    const wrapper = (...args) => {
      if (fired) return;
      fired = true, this.removeListener(name, wrapper);
      listener.apply(this, args);
    };
    return this.on(name, Object.assign(wrapper, { listener }));
  }
  off(name, listener) { return this.removeListener(name, listener) }
  removeListener(name, listener) {
    const all = this.#of(name), at = all.findLastIndex(other => other === listener || other.listener === listener);
    if (at < 0) return this;
    this.#keep(name, all.toSpliced(at, 1));
    if (this._events.removeListener) this.emit("removeListener", name, all[at].listener ?? listener);
    return this;
  }
  removeAllListeners(...names) {
    (names.length ? [names[0]] : this.eventNames()).forEach(name => this.#of(name).reverse().forEach(listener => this.removeListener(name, listener)));
    return this;
  }
  listeners(name) { return this.#of(name).map(listener => listener.listener ?? listener) }
  listenerCount(name) { return this.#of(name).length }
  eventNames() { return Reflect$ownKeys(this._events) }
  setMaxListeners(most) { this._maxListeners = most; return this }
  emit(name, ...args) {
    const listeners = this.#of(name);
    if (name === "error" && !listeners.length) throw args[0] instanceof Error ? args[0] : new Error("Unhandled error. (" + node$util.inspect(args[0]) + ")");
    listeners.forEach(listener => listener.apply(this, args));
    return listeners.length > 0;
  }
};
