#!/bin/sh
# Lists the meeting notes by file name. A real bot would ask a model or a database here.
cat >/dev/null
items=
for note in documents/notes/*.md; do
    items="$items- $(basename "$note" .md)\\n"
done
printf '{"action": "edit", "done": true, "edits": [{"op": "replace", "section": "Meetings", "markdown": "%s"}]}\n' "$items"
