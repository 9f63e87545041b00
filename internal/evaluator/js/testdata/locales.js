// trials formats and compares with options that chance picks. It gives a line for each, with what was asked.
function trials(tag, seed, rounds) {
  const below = (n) => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0, (seed >>> 8) % n);
  const pick = (...choices) => choices[below(choices.length)];
  const maybe = (...choices) => (below(2) ? pick(...choices) : undefined);
  const seldom = (...choices) => (below(6) ? undefined : pick(...choices));
  const width = () => pick("long", "short", "narrow"), digits = () => pick("numeric", "2-digit");
  const count = () => pick(0, 1, 2, 3, 5, 11, 21, 22, 101, 0.5, 1.5, 2.25, below(200), below(2e5) / 100, 1e6);
  const number = () => pick(1, 1, -1) * pick(count(), count() * 10 ** below(14), 1 / (1 + below(5000)), below(30) ? 1234567.891 : pick(NaN, Infinity));
  const show = (parts) => parts.map(({ type, value }) => `${type}:${value}`).join("|");
  const lines = [];
  const note = (options, input, result) => lines.push(JSON.stringify([options, input, result]));
  const regions = "AE AT AU BR CD CH CI CN CZ DE EG ES FR GB HK IE IL IN IS JP KR MK MM MX NL NZ PL SA SE TH TR TW UA US VN ZA 419".split(" ");
  const languages = "ar de en es fa fil fr he hi iw ja ko nb nl no pt ru sr sw tr uk yue zh deu xx".split(" ");
  const regionNames = new Intl.DisplayNames(tag, { type: "region" }), languageNames = new Intl.DisplayNames(tag, { type: "language" });
  const word = () => {
    const name = pick(regionNames.of(pick(...regions)), languageNames.of(pick(...languages))), start = pick(0, 0, below(name.length));
    return pick(name.slice(start), name.slice(start), name.toUpperCase(), pick("Zebra", "apple", "chalk", "Item 10", "item 9", "Иван", "東京", "aa", "Ice"));
  };
  for (let round = 0; round < rounds; round++) {
    const numberingSystem = seldom("latn");
    let options = {
      numberingSystem, style: pick("decimal", "percent", "currency", "currency", "unit"), notation: maybe("compact", "compact", "scientific"),
      currency: pick("USD", "EUR", "GBP", "JPY", "INR", "CNY", "KRW", "AED", "SAR", "EGP", "CHF", "BRL", "RUB", "TRY", "PLN", "ILS", "THB"),
      currencyDisplay: maybe("narrowSymbol", "code", "name"), currencySign: seldom("accounting"), compactDisplay: maybe("long"),
      unit: pick("meter", "day", "hour", "kilogram", "megabyte", "celsius", "percent", "kilometer-per-hour"), unitDisplay: width(),
      signDisplay: seldom("always", "never", "exceptZero"), maximumFractionDigits: seldom(0, 1, 4), useGrouping: seldom(true, false),
    };
    if (tag.startsWith("tr") && options.currencyDisplay === "name") options.currencyDisplay = "code";
    let input = number();
    note(options, input, show(new Intl.NumberFormat(tag, options).formatToParts(input)));

    options = { style: pick("decimal", "percent", "currency", "currency"), currency: options.currency, currencyDisplay: maybe("narrowSymbol", "code"), maximumFractionDigits: seldom(0) };
    input = pick([number() || 0, number() || 0], [count(), count()], [3, 3]);
    const isRanged = new Intl.Locale(tag).textInfo.direction === "ltr" && (input[0] >= 0 || Math.abs(input[0] - input[1]) > 2);
    const hasLetter = new Intl.NumberFormat(tag, options).formatToParts(1).some(part => part.type === "currency" && /^\p{L}$/u.test(part.value));
    if (isRanged && !hasLetter) note(options, input, new Intl.NumberFormat(`${tag}`, options).formatRange(...input));

    const clock = maybe({ hour: digits() }, { hour: digits(), minute: digits() }, { hour: digits(), minute: digits(), second: digits() });
    options = below(3) ? {
      weekday: maybe(width()), year: maybe(digits()), month: maybe(digits(), width()), day: maybe(digits()), ...clock,
      timeZoneName: seldom("short", "long", "shortOffset", "longOffset"), fractionalSecondDigits: clock?.second && seldom(3),
    } : { dateStyle: maybe("full", "long", "medium", "short"), timeStyle: maybe("full", "long", "medium", "short") };
    Object.assign(options, {
      numberingSystem, calendar: seldom("gregory"), hour12: seldom(true, false), hourCycle: seldom("h11", "h12", "h23", "h24"),
      timeZone: pick("UTC", "America/New_York", "Europe/Berlin", "Asia/Kolkata", "Asia/Tokyo"),
    });
    input = 1e12 + below(1e6) * 1234567;
    const dates = new Intl.DateTimeFormat(tag, options);
    note(options, input, [dates.format(input), show(dates.formatToParts(input))]);

    const { calendar, numberingSystem: ownDigits } = new Intl.DateTimeFormat(tag).resolvedOptions(), { timeZone } = options;
    options = pick({ dateStyle: pick("full", "long", "medium", "short") }, { dateStyle: maybe("medium", "long"), timeStyle: "short", hourCycle: maybe("h12", "h23") },
      { weekday: maybe("long", "short"), year: maybe("numeric"), month: pick("long", "short"), day: "numeric" }, {}, { hour: digits(), minute: "2-digit", weekday: maybe("short") });
    input = [input, input + below(40) * pick(0, 6e4, 36e5, 864e5, 864e6, -36e5)];
    if (calendar === "gregory" && !/^zh-(Hant|TW|HK)/.test(tag)) note(options, input, new Intl.DateTimeFormat(`${tag}`, { ...options, timeZone }).formatRange(...input));

    const own = { de: tag === "de-AT" ? "kn" : "co-phonebk", hi: "nu-deva", ja: "ca-japanese", th: "nu-thai", zh: /Hant|TW|HK/.test(tag) ? "co-stroke" : "co-pinyin" }[tag.split("-")[0]];
    const extended = `${tag}-u-${pick(own ?? `nu-${ownDigits}`, own ?? "kn", "kn-true-kf-upper", "nu-latn", "ca-gregory-hc-h23", "hc-h12")}`;
    options = pick({}, { dateStyle: pick("full", "long", "short"), timeStyle: maybe("short") }, { year: "numeric", month: pick("long", "numeric"), day: maybe("numeric"), hour: maybe("numeric") });
    if (extended.includes("-hc-") && !/^en(-US)?$/.test(tag)) delete options.timeStyle;
    if (extended.endsWith("japanese") && options.year) options.era = maybe(width());
    input = [pick(1556668800000, 6e11, -1e12, 1e12) + below(1e4) * 1234567 * pick(1, -1), number(), ["Müller", "Mueller", "Muff", "mueller", "a10", "a9"]];
    note([extended, options], input, [new Date(input[0]).toLocaleString(extended, { ...options, timeZone: "UTC" }), input[1].toLocaleString(extended), input[2].toSorted(new Intl.Collator(extended).compare)]);

    options = { style: width(), numeric: maybe("auto"), numberingSystem };
    input = [pick(1, -1) * count(), pick("second", "minute", "hour", "day", "week", "month", "quarter", "year")];
    note(options, input, show(new Intl.RelativeTimeFormat(tag, options).formatToParts(...input)));

    options = { type: maybe("ordinal"), minimumFractionDigits: seldom(1, 2) };
    note(options, (input = count()), new Intl.PluralRules(tag, options).select(input));

    options = { type: pick("conjunction", "disjunction", "unit"), style: width() };
    note(options, (input = Array.from({ length: below(5) }, word)), new Intl.ListFormat(tag, options).format(input));

    options = { style: width(), fallback: seldom("none"), languageDisplay: seldom("standard") };
    [options.type, input] = pick(["region", pick(...regions, "QQ", "us")], ["currency", pick("USD", "eur", "KRW", "QQQ")], ["script", pick("Hans", "Latn")],
      ["language", [pick(...languages), seldom("Hans", "Hant", "Latn"), maybe(...regions, "UK")].filter(Boolean).join("-")], ["dateTimeField", "year"]);
    note(options, input, new Intl.DisplayNames(tag, options).of(input));

    options = { sensitivity: seldom("base", "accent"), numeric: seldom(true) };
    note(options, (input = [word(), word()]), new Intl.Collator(tag, options).compare(...input));
    input = tag.startsWith("el") ? pick("Ελλάδα", "ΟΔΟΣ", "ώρα") : word();
    note("case", input, [input.toLocaleUpperCase(tag), input.toLocaleLowerCase(tag)]);

    options = { granularity: pick("grapheme", "word", tag.startsWith("el") ? "word" : "sentence") };
    const pieces = [..."aZé1 .,:;'\"_-@?!)\n\r\t’²Ⓐжבم😀🏽🇩🇪❤\u0301\u200d\ufe0f\u00ad\u00a0\u202f\u200b", "\ud83d", "शर्मा", "can't", "3.14", "Mr. ", "etc. and", ". The", "👩‍👩‍👧", " "];
    if (options.granularity !== "word") pieces.push("東京。", "한국어", "น้ำ");
    input = Array.from({ length: below(12) }, () => pick(...pieces)).join("");
    const segments = new Intl.Segmenter(tag, options).segment(input);
    note(options, input, [Array.from(segments, (s) => [s.index, s.segment, s.isWordLike]), segments.containing(below(9) - 1)]);

    input = [pick(...languages, "sh", "tl", "EN", "english"), seldom("hans", "Latn"), maybe(...regions, "uk", "DD")].filter(Boolean).join("-").replace(/^sh-\w{4}/, "sh");
    const locale = new Intl.Locale(input, (options = { region: seldom("ch"), language: seldom("fr") }));
    note(options, input, [`${locale}`, locale.baseName, locale.language, locale.script, locale.region, locale.numeric, locale.calendar, Intl.getCanonicalLocales([input, locale])]);
  }
  for (const format of [new Intl.NumberFormat(tag), new Intl.DateTimeFormat(tag, { timeZone: "UTC" }), new Intl.Collator(tag), new Intl.PluralRules(tag), regionNames, new Intl.Segmenter(tag)]) {
    note("resolved", "", format.resolvedOptions());
  }
  for (const name of ["Collator", "DateTimeFormat", "DisplayNames", "ListFormat", "NumberFormat", "PluralRules", "RelativeTimeFormat", "Segmenter"]) {
    note("supported", name, Intl[name].supportedLocalesOf([tag.toUpperCase(), "xx", tag, "default", `${tag.split("-")[0]}-AQ`]));
  }
  const own = new Intl.Locale(tag);
  note("facts", "", [`${own.maximize()}`, `${own.maximize().minimize()}`, own.weekInfo, own.textInfo, own.timeZones, own.hourCycles, Intl.supportedValuesOf("currency").length]);
  note("at its longest", "", [(1234567.5).toLocaleString(own.maximize()), new Date(1e12).toLocaleString(own.maximize(), { timeZone: "UTC" })]);
  for (const timeZone of /^en(-US)?$/.test(tag) ? ["Europe/London", "Europe/Berlin", "Asia/Kolkata", "America/Los_Angeles", "UTC"] : []) {
    note("generic", timeZone, ["shortGeneric", "longGeneric"].map((timeZoneName) => new Date(177e10).toLocaleString(`${tag}`, { timeZone, timeZoneName })));
  }
  note("as a locale", "", [(1234.5).toLocaleString(new Intl.Locale(tag)), (1234.5).toLocaleString([new Intl.Locale(tag)])]);
  return lines.join("\n");
}
