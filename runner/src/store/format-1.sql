-- Times are milliseconds since 1970. Documents and missions are numbered within their run.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    manifest TEXT NOT NULL,
    started INTEGER NOT NULL,
    -- Null until the run ends.
    ended INTEGER
) STRICT;

-- A document's Yjs updates, in order. Revision 0 is the document as it was loaded.
-- The row of a bot's edit is its receipt too: `mission` and `step` name the request.
CREATE TABLE updates (
    run INTEGER NOT NULL,
    document INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    origin TEXT NOT NULL,
    actor TEXT,
    mission INTEGER,
    -- Null for the update that undoes the mission.
    step INTEGER,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE steps (
    run INTEGER NOT NULL,
    mission INTEGER NOT NULL,
    step INTEGER NOT NULL,
    -- JSON, or null if the planner gave none.
    decision TEXT,
    result TEXT NOT NULL
) STRICT;

-- The missions that have ended.
CREATE TABLE missions (
    run INTEGER NOT NULL,
    mission INTEGER NOT NULL,
    id TEXT NOT NULL,
    document INTEGER NOT NULL,
    status TEXT NOT NULL,
    ended INTEGER NOT NULL,
    -- Its entry in the JSON report.
    entry TEXT NOT NULL
) STRICT;
