// Values are followed through `this`.
class Book {
  #byId = new Map();
  rows = [];
  async load() { const page = await crm.list({}); this.rows.push(...page.contacts); this.#byId.set(1, page); }
  get first() { return this.rows[0]; }
  names() { return this.row.map(c => c.name); }
//                      ^ unknown-field `this` is `{ load, names, total, first, "#byId", rows }`, which
  total() { return this.#byId.get(1).totals; }
//                                   ^ unknown-field! did you mean "total"?
}
const book = new Book();
await book.load();
return [book.first.names, book.names(), book.total(), book.rows.push(1), book.add(1)];
//                 ^ unknown-field! did you mean "name"?
//                                                                            ^ wrong-method

const api = {
  async all() { return this.page ??= await crm.list({}); },
  get last() { return this.page.contacts.at(-1); },
  async names() { return this.all().contacts; },
//                            ^ missing-await!
};
await api.names();
return api.last.tag;
//              ^ unknown-field! did you mean "tags"?

// What a setter, a subclass or a prototype does is not known.
const page = await crm.list({});
class A { set v(x) { this._v = x.total; } get v() { return this._v; } }
const a = new A();
a.v = page;
return a.v.toFixed(1);

const page = await crm.list({});
class A { constructor(p) { this.p = p; } size() { return this.count(); } }
class B extends A { count() { this.p.total = []; } }
new B(page).size();
return page.total.map(x => x);

const page = await crm.list({});
class A { constructor(p) { this.p = p; } with(x) { return new this.constructor(x); } }
A.prototype.clear = function () { this.p.total = []; };
new A(page).clear();
return [page.total.map(x => x), new A(page).with("s").p.trim()];

// Only an instance's own fields are sent.
class Args { id = 1; #key = 2; get twice() { return this.#key * 2; } }
await crm.save({ ...new Args() });
await crm.save({ ...{ id: 1, done() {} } });

// A copy by way of JSON has the shape of the answer.
const copy = JSON.parse(JSON.stringify(await crm.list({})));
return [copy.contact, JSON.parse(JSON.stringify({ at: new Date() })).at.slice(1)];
//           ^ unknown-field did you mean "contacts"?

// JSON leaves out private fields and getters.
class Job {
  #first = crm.list({});
  #seen = new Set();
  get ids() { return this.#seen; }
  async wait() { await this.#first; }
}
const job = new Job();
await job.wait();
return job;

class Contact { id = 1; #notes = []; get size() { return 1; } }
await crm.save(new Contact());
await crm.save({ id: 1, tags: new Contact() });
//                      ^ argument-shape!
