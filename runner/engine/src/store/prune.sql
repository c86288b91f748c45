-- Removes what belonged to runs that are gone. A document that a run has keeps all of its history.

DELETE FROM records WHERE run NOT IN (SELECT id FROM runs);
DELETE FROM entries WHERE record NOT IN (SELECT id FROM records);

DELETE FROM receipts WHERE run NOT IN (SELECT id FROM runs);
DELETE FROM tasks WHERE ended IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM runs WHERE manifest = server AND tasks.ended BETWEEN started AND ifnull(runs.ended, tasks.ended)
);
DELETE FROM task_events WHERE task NOT IN (SELECT id FROM tasks);

DELETE FROM seen_texts WHERE digest NOT IN (SELECT digest FROM seen UNION SELECT digest FROM seen_for_now);

CREATE TEMP TABLE oldest_needed AS
SELECT documents.id AS document, (
    SELECT min(id) FROM versions WHERE document = documents.id AND record IN (SELECT id FROM records)
) AS version, (
    SELECT min(sequence) FROM updates WHERE document = documents.id AND record IN (SELECT id FROM records)
) AS sequence
FROM documents WHERE run IS NULL;

DELETE FROM versions WHERE id IN (
    SELECT versions.id FROM oldest_needed AS needed
    JOIN texts USING (document)
    JOIN versions USING (document)
    WHERE versions.id <= texts.version AND (versions.id < needed.version OR needed.version IS NULL)
);

DELETE FROM updates WHERE rowid IN (
    SELECT updates.rowid FROM oldest_needed AS needed
    JOIN snapshots USING (document)
    JOIN updates USING (document)
    WHERE updates.sequence <= snapshots.sequence
        AND (updates.sequence < needed.sequence OR needed.sequence IS NULL)
);

DROP TABLE oldest_needed;
