# Both hooks need `args: [--brief, FILE]`.
- id: docmuster
  name: docmuster
  description: Check Markdown files against a brief. Builds docmuster with your cargo on first use.
  entry: scripts/pre-commit-hook
  language: script
  files: (?i)\.(md|markdown)$
  # In one call, so that `unique` sees all of the files.
  require_serial: true

- id: docmuster-system
  name: docmuster
  description: Check Markdown files against a brief, with the docmuster that is on the PATH.
  entry: docmuster check
  language: system
  files: (?i)\.(md|markdown)$
  require_serial: true
