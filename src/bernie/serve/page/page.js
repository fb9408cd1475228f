// Texts only ever become text nodes: nothing here parses HTML.

const $ = (id) => document.getElementById(id);
const ACTIONS = {
  "/predict": "Predict",
  "/generate": "Generate",
  "/fill-mask": "Fill each [MASK]",
  "/rerank": "Compare two texts",
  "/embed": "Embed",
};
let info;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const passage = (...children) => element("p", { className: "passage" }, ...children);

function bars(items, name) {
  const table = element("table");
  for (const item of items) {
    const cells = [name(item), element("progress", { value: item.score }), item.score.toFixed(3)];
    table.append(element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
  }
  return table;
}

// A span inside another is a mark inside a mark. One that crosses another's end is drawn in pieces.
function highlighted(text, spans) {
  const points = Array.from(text); // offsets count code points, and a string's indices do not
  const types = [...new Set(spans.map((span) => span.type))].sort();
  const waiting = [...spans].sort((a, b) => b.start - a.start);
  const edges = new Set([...spans.flatMap((span) => [span.start, span.end]), points.length]);
  const shown = passage();
  const open = []; // the outermost first
  const innermost = () => open.at(-1)?.mark ?? shown;
  let done = 0;
  for (const edge of [...edges].sort((a, b) => a - b)) {
    innermost().append(points.slice(done, edge).join(""));
    done = edge;
    const starting = [];
    while (open.some(({ span }) => span.end <= edge)) {
      const { span, mark } = open.pop();
      if (span.end > edge) starting.push(span);
      else if (span.type) mark.dataset.type = span.type;
    }
    while (waiting.at(-1)?.start === edge) starting.push(waiting.pop());
    for (const span of starting.sort((a, b) => b.end - a.end)) {
      const mark = element("mark", { title: span.score.toFixed(3) });
      mark.style.setProperty("--hue", 45 + 137 * types.indexOf(span.type));
      mark.style.setProperty("--strength", 0.15 + 0.4 * span.score);
      innermost().append(mark);
      open.push({ span, mark });
    }
  }
  return shown;
}

// The entities, the triggers, and any other span that a relation or an event names.
function spansOf({ entities, relations, events }) {
  const triggers = events.map(({ trigger, type, score }) => ({ ...trigger, type, score }));
  const named = relations.flatMap(({ subject, object, qualifiers, score }) =>
    [subject, object, ...Object.values(qualifiers ?? {})].map((span) => ({ ...span, score })),
  );
  const spans = [...entities, ...triggers];
  const places = new Set(spans.map((span) => `${span.start}-${span.end}`));
  for (const span of [...named, ...events.flatMap((event) => event.arguments)]) {
    const place = `${span.start}-${span.end}`;
    if (!places.has(place)) spans.push(span);
    places.add(place);
  }
  return spans;
}

function relationName({ subject, predicate, object, qualifiers }) {
  const slots = Object.entries(qualifiers ?? {}).map(([slot, span]) => ` · ${slot}: ${span.text}`);
  return `${subject.text} → ${predicate} → ${object.text}${slots.join("")}`;
}

function eventTable(event) {
  const name = (part) =>
    part === event
      ? element("b", {}, `${event.trigger.text} · ${event.type}`)
      : `${part.role}: ${part.text}`;
  return bars([event, ...event.arguments], name);
}

function extracted(text, { entities, relations, events }) {
  const section = (title, items, ...tables) =>
    items.length ? [element("h2", {}, title), ...tables] : [];
  const lists = [
    ...section("Relations", relations, bars(relations, relationName)),
    ...section("Events", events, ...events.map(eventTable)),
    ...section("Entities", entities, bars(entities, entityName)),
  ];
  const none = element("p", { className: "faint" }, "No entities, relations or events.");
  const shown = highlighted(text, spansOf({ entities, relations, events }));
  return [shown, ...(lists.length ? lists : [none])];
}

const entityName = (entity) => `${entity.text} · ${entity.type}`;
const isNumber = (value) => typeof value === "number";
const spelled = (value) =>
  isNumber(value) ? String(Number(value.toPrecision(5))) : JSON.stringify(value);

// A user's own task may return any fields, so each is listed as it is.
function listed(result) {
  const rows = Object.entries(result).map(([name, value]) => {
    const cells = [name, typeof value === "string" ? value : spelled(value)];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  });
  return [element("table", {}, ...rows)];
}

function views(result, text, pair) {
  try {
    return usualViews(result, text, pair) ?? listed(result);
  } catch {
    return listed(result); // a usual name, such as `scores`, that holds something else
  }
}

function usualViews(result, text, pair) {
  const { entities, sentences, answers, masks, scores, embedding } = result;
  if (entities && result.relations) return extracted(text, result);
  if (entities) {
    const none = element("p", { className: "faint" }, "No entities.");
    const list = entities.length ? bars(entities, entityName) : none;
    return [highlighted(text, entities), list];
  }
  if (sentences) return [highlighted(pair, sentences), bars(sentences, (s) => s.text)];
  if (answers) {
    const best = result.answer ? [result] : [];
    return [highlighted(pair, best), bars(answers, (a) => a.answer || "(no answer)")];
  }
  if (masks) return [passage(result.text), ...masks.map((m) => bars(m.candidates, (c) => c.token))];
  if (scores) {
    const ranked = Object.entries(scores).map(([label, score]) => ({ label, score }));
    ranked.sort((a, b) => b.score - a.score);
    const chosen = result.label ?? (result.labels.join(", ") || "(no label)");
    return [passage(chosen), bars(ranked, (item) => item.label)];
  }
  if (embedding) return [passage(`A vector of ${embedding.length} numbers, listed under JSON.`)];
  if (isNumber(result.similarity)) {
    const shown = { score: result.similarity };
    return [bars([shown], () => (info.task ? "Relevance" : "Similarity"))];
  }
  if (isNumber(result.value)) return [passage(spelled(result.value))];
  if (typeof result.output === "string") return [passage(result.output)];
}

async function request(path, body) {
  const headers = { "Content-Type": "application/json" };
  if ($("key").value) headers.Authorization = `Bearer ${$("key").value}`;
  const method = body ? "POST" : "GET";
  const response = await fetch(`.${path}`, { method, headers, body: JSON.stringify(body) });
  $("unlock").hidden = response.status !== 401;
  if (response.status === 401) throw new Error($("key").value ? "That key is not right." : "");
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

async function generate(record) {
  const response = await request("/generate", { ...record, stream: true });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const shown = passage();
  $("result").append(shown);
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.detail) throw new Error(event.detail);
      if ("output" in event) return event;
      shown.append(event.piece);
    }
  }
  throw new Error("The answer broke off.");
}

const asksQuestion = () => info.question && $("route").value === "/predict";

async function answer(route, text, pair) {
  if (route === "/fill-mask") return (await request(route, { text })).json();
  if (route === "/rerank") {
    const [{ score }] = await (await request(route, { query: text, texts: [pair] })).json();
    return { similarity: score };
  }
  let record = !$("second").hidden && (pair || info.pair) ? { text, pair } : { text };
  if (route === "/generate") return generate(record);
  if (asksQuestion()) record = { question: text, context: pair };
  const more = asksQuestion() && info.top_k ? { top_k: 3 } : {};
  return (await (await request(route, { inputs: [record], ...more })).json()).results[0];
}

async function run() {
  const [text, pair] = [$("text").value, $("pair").value];
  $("result").replaceChildren();
  $("raw").hidden = true;
  const result = await answer($("route").value, text, pair);
  $("result").replaceChildren(...views(result, text, pair));
  if (result.unreadable) {
    const warning = "The model does not know most of this text, so the result means little.";
    $("result").prepend(element("p", { className: "warning" }, warning));
  }
  $("json").textContent = JSON.stringify(result, null, 2);
  $("raw").hidden = false;
}

function layOut() {
  const forTask = info.task && ["/predict", "/generate"].includes($("route").value);
  const compares = $("route").value === "/rerank";
  const second = info.pair || compares ? "Second text" : "Second text (optional)";
  $("second").hidden = !compares && !asksQuestion() && (!forTask || info.pair === false);
  $("text-name").textContent = asksQuestion() ? "Question" : "Text";
  $("pair-name").textContent = asksQuestion() ? "Context" : second;
}

async function open() {
  info = await (await request("/info")).json();
  document.title = `${info.model} · Bernie`;
  $("model").textContent = info.model;
  $("task").textContent = `${info.task ?? "pre-trained"} ·`;
  const routes = Object.keys(ACTIONS).filter((route) => info.routes.includes(route));
  $("route").replaceChildren(...routes.map((route) => new Option(ACTIONS[route], route)));
  $("ask").hidden = false;
  layOut();
}

async function attempt(action, event) {
  event?.preventDefault();
  $("error").textContent = "";
  $("run").disabled = true;
  try {
    await action();
  } catch (error) {
    $("error").textContent = error.message;
  }
  $("run").disabled = false;
}

$("unlock").onsubmit = (event) => attempt(open, event);
$("ask").onsubmit = (event) => attempt(run, event);
$("ask").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("run").click();
};
$("route").onchange = layOut;
attempt(open);
