// Reads one case from each line, runs it in new node:vm contexts, and prints its output and times.
const vm = require("node:vm");
process.env.TZ = "UTC";

async function once({ script, calls, tools: names, now }) {
  const left = [...calls], tools = {}, quiet = () => {};
  for (const name of names) {
    const [server, member] = name.split(".");
    (tools[server] ??= {})[member] = async (args = {}) => {
      const text = JSON.stringify(args);
      const [call] = left.splice(left.findIndex(c => c.tool === name && c.text === text), 1);
      if (call.error !== null) throw new Error(call.error);
      return JSON.parse(call.answer);
    };
  }
  const context = vm.createContext({
    ...tools, tools, note: quiet, progress: quiet, console: { log: quiet, warn: quiet, error: quiet },
    setTimeout: wake => wake(), URL, URLSearchParams, btoa, atob, structuredClone,
  });
  const clock = `{ const now = ${Date.parse(now)}; Date = class extends Date { constructor(...a) { a.length ? super(...a) : super(now) } static now() { return now } } }`;
  return JSON.stringify(await vm.runInContext(`${clock}(async () => {${script}\n})()`, context));
}

(async () => {
  for await (const line of require("node:readline").createInterface({ input: process.stdin })) {
    const request = JSON.parse(line), times = [];
    request.calls = (request.calls ?? []).map(c => ({ ...c, text: JSON.stringify(c.args), answer: JSON.stringify(c.result) }));
    let output;
    for (let i = 0; i < request.rounds; i++) {
      const start = process.hrtime.bigint();
      output = await once(request).catch(() => undefined);
      times.push(Number(process.hrtime.bigint() - start));
    }
    console.log(`{"output":${output ?? "null"},"times":[${times}]}`);
  }
})();
