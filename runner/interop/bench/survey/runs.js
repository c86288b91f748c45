// Many files, many missions, and many nights.

import { rmSync } from "node:fs";
import {
  editing,
  run,
  swap,
  timer,
  writeBrief,
  writeManifest,
} from "./command.js";

const upTo = (count, make) =>
  Array.from({ length: count }, (_, index) => make(index));
const append = (markdown) => ({ op: "append", markdown });

export const files = {
  sizes: [10, 1000, 10000, 100000],
  unit: "files",
  cases(survey) {
    const { project, size, prose } = survey;
    const time = timer(survey);
    let isWritten = false;
    const withFiles = (prepare) => () => {
      if (!isWritten)
        upTo(size, (id) =>
          project.write(
            `docs/d-${id}.md`,
            `${prose.document(1, id)}\n[Last](d-${Math.max(id - 1, 0)}.md#title)\n`,
          ),
        );
      isWritten = true;
      prepare?.();
    };
    const check = (name, more, exit, ...requirements) =>
      time(
        name,
        `check --brief brief.json docs ${more}`,
        exit,
        withFiles(() => writeBrief(project, ...requirements)),
      );
    for (const format of [
      "human",
      "json",
      "github",
      "junit",
      "sarif",
      "markdown",
      "html",
    ]) {
      check(`check ${format}`, `--format ${format}`, 1, { kind: "checklist" });
    }
    check("links", "--format json", 1, { kind: "links" });
    check("unique", "--format json", 0, { kind: "unique", key: "id" });
    check(
      "unique, with twins",
      "--format json",
      1,
      { kind: "unique", key: "title" },
      { kind: "unique", key: "after" },
    );
    check("references", "--format json", 0, {
      kind: "references",
      key: "after",
      template: "d-{value}.md",
    });
    check("baseline, written", "--baseline known.json --update-baseline", 0, {
      kind: "checklist",
    });
    check("baseline, read", "--baseline known.json", 0, { kind: "checklist" });

    const declare = (keys) =>
      withFiles(() => {
        const documents = [{ id: "d", glob: "docs/*.md", ...keys }];
        writeManifest(project, {
          golden: "golden.json",
          documents,
          missions: [editing("m", "d", append("New."))],
        });
      });
    time("validate", "validate", 0, declare());
    time("run and bless", "run --bless", 0, declare());
    time("run against the golden file", "run", 0, declare());
    time("run --filter", "run --filter m:d-1.md", 0, declare());
    for (const shard of [1, 2])
      time(
        `run shard ${shard}`,
        `run --shard ${shard}/2 --report ${shard}.json`,
        0,
        declare(),
      );
    time("merge", "merge 1.json 2.json --golden golden.json");
    time("list", "list");
    time("run with outputs", "run --no-golden", 0, declare({ output: "out" }));
    time("run in place", "run --no-golden", 0, declare({ in_place: true }));
    time("prune", "prune --older-than 0s --keep 0");
  },
};

export const missions = {
  sizes: [10, 100, 1000, 10000],
  unit: "missions or entries",
  cases(survey) {
    const { project, size, prose } = survey;
    const time = timer(survey);
    const declare = (name, args, keys, source = "# Title\n") =>
      time(name, args, 0, () => {
        project.write("doc.md", source);
        rmSync(project.path(".docmuster"), { recursive: true, force: true });
        writeManifest(project, keys);
      });
    const one = (keys) => [{ id: "d", path: "doc.md", ...keys }];
    const [copy, inPlace] = [
      one({ output: "out.md" }),
      one({ in_place: true }),
    ];
    const appending = (keys = () => ({})) =>
      upTo(size, (at) => ({
        ...editing(`m${at}`, "d", append(`${prose.words(9)} ${at}.`)),
        ...keys(at),
      }));
    const briefs = [
      { id: "b", requirements: [{ id: "r", kind: "not_empty" }] },
    ];
    declare("one copy", "run", { documents: copy, missions: appending() });
    declare("one copy, with a brief", "run", {
      documents: copy,
      briefs,
      missions: appending(() => ({ brief: "b" })),
    });
    declare("one file in place", "run", {
      documents: inPlace,
      missions: appending(),
    });
    time("undo the first", "undo m0");
    declare("needs, in a chain", "run", {
      documents: copy,
      missions: appending((at) => (at > 0 ? { needs: [`m${at - 1}`] } : {})),
    });
    const sections = upTo(
      size,
      (at) => `## Part ${at}\n\nMark${at}x ${prose.words(12)}\n`,
    ).join("\n");
    declare(
      "each its own scope",
      "run",
      {
        documents: copy,
        missions: appending((at) => ({ scope: `Part ${at}` })),
      },
      sections,
    );
    declare(
      "each its own word",
      "run",
      {
        documents: copy,
        missions: upTo(size, (at) =>
          editing(`m${at}`, "d", swap(`Mark${at}x`, "New")),
        ),
      },
      sections,
    );

    const entries = {
      profiles: upTo(size, (at) => ({ id: `p${at}` })),
      bots: upTo(size, (at) => ({
        id: `b${at}`,
        profile: `p${at}`,
        planner: "script",
      })),
      documents: upTo(size, (at) => ({
        id: `d${at}`,
        text: prose.words(30),
        output: `out/${at}.md`,
      })),
      briefs: upTo(size, (at) => ({
        id: `r${at}`,
        requirements: [{ id: "r", kind: "matches", pattern: `New ${at}\\b` }],
      })),
      missions: upTo(size, (at) => ({
        ...editing(`m${at}`, `d${at}`, append(`New ${at}`)),
        bot: `b${at}`,
        brief: `r${at}`,
      })),
    };
    declare("entries: validate", "validate", entries);
    declare("entries: run", "run", entries);
    declare("entries: dry run", "run --dry-run", entries);
    declare("entries: HTML report", "run --ephemeral --format html", entries);
    const mistaken = {
      ...entries,
      missions: entries.missions.map((it) => ({ ...it, bot: `${it.bot}x` })),
    };
    time("entries: each mistaken", "validate", 2, () =>
      writeManifest(project, mistaken),
    );

    const raced = upTo(size, (at) =>
      editing(`m${at}`, "d", append("By the bot.")),
    );
    const people = [{ id: "ada", edits: [append("By Ada.")] }];
    const scenarios = upTo(size, (at) => ({
      id: `s${at}`,
      missions: [`m${at}`],
      seed: at,
      people,
    }));
    for (const command of ["run", "explore"])
      declare(`scenarios: ${command}`, command, {
        documents: one(),
        missions: raced,
        scenarios,
      });
  },
};

export const nights = {
  sizes: [1, 36, 365],
  unit: "nightly runs of 20 missions",
  cases(survey) {
    const { project, size, prose, isWanted } = survey;
    const time = timer(survey);
    const night = (number) => {
      project.write("notes.md", prose.document(20));
      writeManifest(project, {
        documents: [
          { id: "notes", path: "notes.md" },
          { id: "logs", glob: "logs/*.md", in_place: true },
        ],
        missions: [
          {
            ...editing(
              `n${number}`,
              "logs",
              append(`Night ${number}: ${prose.words(40)}`),
            ),
            context: ["notes"],
          },
        ],
      });
    };
    const commands = {
      run: "run",
      list: "list",
      "list as JSON": "list --format json",
      inspect: "inspect n0:0.md",
      "undo the first": "undo n0:0.md",
      resume: "resume",
      cancel: "cancel",
      "review list": "review list",
      "profile create": "profile create ada",
      "profile list": "profile list",
      prune: "prune --older-than 0s --keep 1",
      init: "init demo",
      schema: "schema manifest",
      completions: "completions bash",
    };
    if (!Object.keys(commands).some(isWanted)) return;
    upTo(20, (at) => project.write(`logs/${at}.md`, prose.document(10)));
    upTo(size, (number) => (night(number), run(project, "run")));
    night(size);
    for (const [name, args] of Object.entries(commands)) time(name, args);
  },
};
