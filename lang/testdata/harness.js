// Runs a script as real JavaScript, with the tools of run_test.go. The host calls step() each time
// that its microtasks have drained, until that gives false, and then reads trace.
function begin(script) {
  const waiting = [], trace = { calls: [], output: "", error: "" }, t = {};
  for (const name of ["echo", "save", "fail"])
    t[name] = (args = {}) => {
      const text = JSON.stringify(args);
      trace.calls.push(`t.${name}${text}`);
      return new Promise((resolve, reject) => waiting.push(() => (name === "fail" ? reject(new Error(text)) : resolve(JSON.parse(text)))));
    };
  const setTimeout = (wake, _, ...args) => waiting.push(() => wake(...args));
  const failed = (e) => {
    trace.error = e instanceof Error ? (e.name === "Error" ? e.message : e.name) : typeof e === "object" && e ? JSON.stringify(e) : String(e);
  };
  new Function("t", "tools", "setTimeout", `return (async () => {${script}\n})()`)(t, { t }, setTimeout).then((value) => {
    try { trace.output = JSON.stringify(value) ?? ""; } catch (e) { failed(e); }
  }, failed);
  return { trace, step: () => waiting.length > 0 && (waiting.shift()(), true) };
}
