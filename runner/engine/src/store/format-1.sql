-- Times are milliseconds since 1970. A path is JSON: the way from the state directory to a file of
-- the same project, or else the absolute path.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    manifest TEXT NOT NULL,
    started INTEGER NOT NULL,
    ended INTEGER,
    -- A JSON list, which names the temporary files of each process that has worked on the run.
    tokens TEXT NOT NULL,
    -- JSON that says what there is to do. Null once the run has ended.
    work TEXT
) STRICT;
CREATE INDEX unfinished_runs ON runs (id) WHERE ended IS NULL;

-- What an unfinished run has done, in order. Documents are numbered within their run.
CREATE TABLE log (
    run INTEGER NOT NULL,
    document INTEGER NOT NULL,
    -- It is read before any document is opened.
    is_milestone INTEGER NOT NULL,
    -- JSON.
    event TEXT NOT NULL,
    -- The content of a file, for the events that have one.
    content BLOB,
    -- The event's Yjs update, if the document is a copy.
    yjs BLOB
) STRICT;

-- One mission of one run.
CREATE TABLE records (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL,
    -- Its place in the plan.
    number INTEGER NOT NULL,
    mission TEXT NOT NULL,
    -- As the report names it.
    document TEXT NOT NULL,
    -- The row in `documents`, if it is edited in place.
    history INTEGER,
    -- For a document on a server: its URL and name, and JSON with which to undo the mission there.
    address TEXT,
    remote TEXT,
    participant TEXT,
    objective TEXT NOT NULL,
    status TEXT NOT NULL,
    outcome TEXT,
    ended INTEGER,
    -- Whether edits of its mission stayed in the document.
    has_edits INTEGER NOT NULL DEFAULT FALSE,
    undone INTEGER,
    -- Why its work did not reach the file.
    problem TEXT
) STRICT;
CREATE INDEX records_by_run ON records (run);
CREATE INDEX records_by_participant ON records (history, participant) WHERE history IS NOT NULL;

-- The report's entry of a record that has ended, and what the report leaves out, as JSON.
CREATE TABLE entries (
    record INTEGER PRIMARY KEY,
    entry TEXT NOT NULL
) STRICT;

-- The files that are edited in place.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    -- With every symbolic link followed.
    path TEXT NOT NULL,
    type TEXT NOT NULL,
    fragment TEXT NOT NULL,
    -- The unfinished run that has it.
    run INTEGER,
    -- A custom schema, as JSON.
    schema TEXT,
    -- Its Y.Doc has a pending proposal or an open comment thread.
    awaits_review INTEGER NOT NULL DEFAULT FALSE,
    UNIQUE (path, type, fragment)
) STRICT;
CREATE INDEX held_documents ON documents (run) WHERE run IS NOT NULL;
CREATE INDEX awaiting_documents ON documents (path) WHERE awaits_review;

-- Every Yjs update of a document, until it is pruned. `step` is that of the record's mission.
CREATE TABLE updates (
    document INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    made INTEGER NOT NULL,
    origin TEXT NOT NULL,
    actor TEXT NOT NULL,
    record INTEGER,
    step INTEGER,
    yjs BLOB NOT NULL,
    UNIQUE (document, sequence)
) STRICT;

-- A document's whole Yjs state, so that opening it reads only the updates after `sequence`.
CREATE TABLE snapshots (
    document INTEGER PRIMARY KEY,
    sequence INTEGER NOT NULL,
    yjs BLOB NOT NULL
) STRICT;

-- A document's text from one hand to the next, from which a mission is undone.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL,
    -- The mission that made it, or that it undoes. Both are null for anyone else's work.
    record INTEGER,
    undoes INTEGER,
    -- JSON that leads from the version before to this one, and back.
    patch TEXT NOT NULL
) STRICT;
CREATE INDEX versions_by_document ON versions (document);

-- A document's whole text, as it was after `version`.
CREATE TABLE texts (
    document INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    text TEXT NOT NULL
) STRICT;

-- What a participant last saw of a document in its context. Many see the same text.
CREATE TABLE seen (
    manifest TEXT NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (manifest, key)
) STRICT, WITHOUT ROWID;

-- The same for a document of an unfinished run. It counts for other runs once the output is written.
CREATE TABLE seen_for_now (
    run INTEGER NOT NULL,
    document INTEGER NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (run, document, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE seen_texts (
    digest TEXT PRIMARY KEY,
    text TEXT NOT NULL
) STRICT;

CREATE TABLE profiles (
    id TEXT PRIMARY KEY,
    -- JSON.
    profile TEXT NOT NULL
) STRICT;

-- The edits that a server confirmed under an id of the sender's choosing.
CREATE TABLE receipts (
    document INTEGER NOT NULL,
    participant TEXT NOT NULL,
    request TEXT NOT NULL,
    -- Of the edits, so that the id is not taken for another request's.
    digest TEXT NOT NULL,
    revision INTEGER NOT NULL,
    run INTEGER NOT NULL,
    PRIMARY KEY (document, participant, request)
) STRICT, WITHOUT ROWID;

-- A server's tokens and workspace, as JSON.
CREATE TABLE settings (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

-- The missions that were started over HTTP. `server` is the path of what is served.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    server TEXT NOT NULL,
    run INTEGER,
    document TEXT NOT NULL,
    profile TEXT NOT NULL,
    -- JSON, as are the next two.
    request TEXT NOT NULL,
    progress TEXT NOT NULL,
    result TEXT,
    ended INTEGER,
    -- Until it ends: the file's content as it found it and, under review, with its edits.
    base BLOB,
    draft BLOB
) STRICT;
CREATE INDEX tasks_by_document ON tasks (server, document, profile);

CREATE TABLE task_events (
    task INTEGER NOT NULL,
    number INTEGER NOT NULL,
    -- JSON.
    event TEXT NOT NULL,
    PRIMARY KEY (task, number)
) STRICT;
