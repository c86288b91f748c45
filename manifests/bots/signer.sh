#!/bin/sh
# A bot in a few lines: one JSON request comes in, and one JSON decision goes out.
# It claims to be finished, and signs only when the feedback says that the brief failed.
case "$(cat)" in
*'"feedback":null'*) echo '{"action": "finish"}' ;;
*) echo '{"action": "edit", "done": true, "edits": [{"op": "append", "markdown": "Signed."}]}' ;;
esac
