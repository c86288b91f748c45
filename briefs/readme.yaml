# A project's README.
version: 1
objective: Tell a newcomer what the project is, how to get it and how to use it.
requirements:
  - id: install
    kind: sections
    headings: [{ pattern: 'install|set ?up|getting started|quick ?start', repeat: true }]
  - id: usage
    kind: sections
    headings: [{ pattern: 'usage|\buse\b|using|example', repeat: true }]
  - id: licence
    kind: sections
    headings: [{ pattern: 'licen[cs]', repeat: true }]
  - id: filled
    kind: not_empty
    each: {}
    if_present: true
  - id: shows-code
    kind: node_count
    type: codeBlock
    min: 1
    message: Show a command or some code that a newcomer can copy.
  - id: nothing-open
    kind: matches
    pattern: '\b(TODO|TBD|FIXME)\b|(?i:lorem ipsum)'
    max: 0
  - id: links
    kind: links
    # GitHub's way to the repository's own issues and releases.
    ignore: ['^\.\./\.\./']
