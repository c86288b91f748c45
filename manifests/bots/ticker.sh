#!/bin/sh
# Marks the task as done, unless the document says so already.
case "$(cat)" in
*'"markdown":"Send the invoice (done)'*) echo '{"action": "finish"}' ;;
*) echo '{"action": "edit", "done": true, "edits": [{"op": "replace_text", "find": "invoice.", "with": "invoice (done)."}]}' ;;
esac
