// One document, from a page to 20 MB.

import { rmSync } from "node:fs";
import {
  editing,
  output,
  run,
  swap,
  timer,
  writeBrief,
  writeManifest,
} from "./command.js";

const SIZES = { sizes: [2, 200, 2000, 20000], unit: "kB" };

/** Each with its exit code. Those that fail do so in every section. */
const requirements = (size) => [
  [{ kind: "exact_text", path: [0], text: "Title" }, 0],
  [
    {
      kind: "node_type",
      node: { type: "paragraph", containing: "Mark1x" },
      type: "paragraph",
    },
    0,
  ],
  [{ kind: "text_occurrences", text: "TODO", max: 0 }, 1],
  [{ kind: "child_types", types: ["heading"] }, 1],
  [{ kind: "manual", description: "Read it." }, 1],
  [
    {
      kind: "sections",
      level: 2,
      extra: false,
      headings: ["Part 1", "Part 0", "Lost"],
    },
    1,
  ],
  [{ kind: "not_empty", each: { level: 2 } }, 0],
  [{ kind: "matches", pattern: "TO+DO", max: 0 }, 1],
  [{ kind: "word_count", each: { level: 2 }, max: 5 }, 1],
  [{ kind: "node_count", type: "table", min: size }, 0],
  [{ kind: "attribute_equals", path: [0], attribute: "level", value: 1 }, 0],
  [{ kind: "marked", text: "TODO", mark: "bold" }, 1],
  [{ kind: "metadata", schema: { required: ["id"] } }, 0],
  [{ kind: "links" }, 1],
  [{ kind: "checklist" }, 1],
  [{ kind: "table", each: { level: 2 }, columns: ["Name", "Value"] }, 0],
  [
    {
      kind: "heading_order",
      level: 2,
      pattern: "Part (\\d+)",
      by: "text",
      descending: true,
    },
    1,
  ],
  [{ kind: "file_name", template: "doc.md" }, 0],
];

const section = "Part 1";
const table = { section, path: [2] };
const EDITS = [
  { op: "append", markdown: "New." },
  { op: "insert", path: [2], markdown: "New." },
  { op: "replace", section, markdown: "New." },
  { op: "delete", section },
  { op: "move", path: [2], to: [8] },
  swap("Mark1x", "Changed"),
  { op: "format", find: "Mark1x", mark: "bold" },
  { op: "split", section, find: "TODO" },
  { op: "set_attribute", path: [1], name: "level", value: 3 },
  { op: "set_metadata", name: "status", value: "final" },
  { op: "set_cell", ...table, row: 1, column: 1, markdown: "x" },
  { op: "insert_row", ...table, cells: ["a", "b"] },
  { op: "insert_column", ...table, cells: ["a", "b"] },
  { op: "delete_column", ...table, column: 1 },
];

export const reading = {
  ...SIZES,
  cases(survey) {
    const { project, size, prose } = survey;
    const time = timer(survey);
    project.write("doc.md", prose.document(size));
    for (const format of ["outline", "json", "markdown"])
      time(`show ${format}`, `show doc.md --format ${format}`);
    time("derive", "derive doc.md");
    const check = "check --brief brief.json doc.md --format";
    for (const [requirement, exit] of requirements(size)) {
      time(requirement.kind, `${check} json`, exit, () =>
        writeBrief(project, requirement),
      );
    }
    writeBrief(project, { kind: "links" }, { kind: "checklist" });
    for (const format of [
      "human",
      "github",
      "junit",
      "sarif",
      "markdown",
      "html",
    ])
      time(`report ${format}`, `${check} ${format}`, 1);
    time(
      "baseline, written",
      `${check} json --baseline known.json --update-baseline`,
    );
    time("baseline, read", `${check} json --baseline known.json`);
  },
};

export const writing = {
  ...SIZES,
  cases(survey) {
    const { project, size, prose } = survey;
    const [time, source] = [timer(survey), prose.document(size)];
    const reset = () => {
      project.write("doc.md", source);
      rmSync(project.path(".docmuster"), { recursive: true, force: true });
    };
    const declare = (document, ...missions) => {
      reset();
      writeManifest(project, {
        documents: [{ id: "d", path: "doc.md", ...document }],
        missions,
      });
    };
    const copy = (name, edits, document = {}) =>
      time(name, "run --format json", 0, () =>
        declare({ output: "out.md", ...document }, editing("m", "d", ...edits)),
      );
    for (const edit of EDITS) copy(edit.op, [edit]);
    project.write("two.txt", source);
    copy("merge", [{ op: "merge", path: [1] }], {
      path: "two.txt",
      output: "out.txt",
    });
    copy("replace everything", [
      { op: "replace", markdown: prose.document(size).split("---\n\n")[1] },
    ]);
    copy("to JSON", [EDITS[0]], { output: "doc.json" });
    copy("JSON to Yjs", [EDITS[0]], { path: "doc.json", output: "doc.yjs" });
    copy("Yjs to Markdown", [EDITS[0]], { path: "doc.yjs" });

    const mission = editing("m", "d", swap("Mark1x", "Changed"));
    const inPlace = (keys = {}) =>
      declare({ in_place: true }, { ...mission, ...keys });
    const after = (keys) => () => (inPlace(keys), run(project, "run"));
    time("in place", "run", 0, inPlace);
    time("undo after an outside edit", "undo m", 0, () => {
      after()();
      project.write(
        "doc.md",
        project.read("doc.md").replace("Mark0x", "Outside"),
      );
    });
    time("propose", "run", 0, () => inPlace({ review: true }));
    time("review list", "review list", 0, after({ review: true }));
    const accept = () =>
      `review accept ${JSON.parse(output(project, "review list --format json"))[0].id}`;
    time("review accept", accept, 0, after({ review: true }));
    project.write("bot.sh", `cat >/dev/null; echo '{"action":"finish"}'`);
    time("ask a command", "ask doc.md Look --command sh\tbot.sh", 0, reset);
    time(
      "ask a template",
      "ask doc.md Fill --planner template --template {{document.markdown}}More",
      0,
      reset,
    );
  },
};

export const oneLongBlock = {
  sizes: [10, 1000, 10000, 100000],
  unit: "items, rows or lines",
  cases(survey) {
    const { project, size, prose } = survey;
    const time = timer(survey);
    const lines = (line) =>
      Array.from({ length: size }, (_, at) =>
        line(`Mark${at}x ${prose.words(6)} TODO`),
      ).join("\n");
    const shapes = {
      list: lines((words) => `- ${words}`),
      table: `| A | B |\n|---|---|\n${lines((words) => `| ${words} | b |`)}`,
      paragraph: lines((words) => `${words} *and* more`),
    };
    for (const [shape, text] of Object.entries(shapes)) {
      project.write("doc.md", `${text}\n`);
      writeBrief(project, { kind: "matches", pattern: "TODO", max: 0 });
      time(
        `check a ${shape}`,
        "check --brief brief.json doc.md --format json",
        1,
      );
      const documents = [{ id: "d", path: "doc.md", output: "out.md" }];
      writeManifest(project, {
        documents,
        missions: [editing("m", "d", swap("Mark5x", "Changed"))],
      });
      time(`edit a ${shape}`, "run --format json");
    }
  },
};
