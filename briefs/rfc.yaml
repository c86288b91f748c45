# Numbered proposals with front matter, named like 0012-faster-sync.md.
version: 1
objective: Propose one change, with its reasons, its design and its costs.
requirements:
  - id: metadata
    kind: metadata
    schema:
      required: [rfc, title, status, created]
      properties:
        rfc: { type: integer, minimum: 1 }
        title: { type: string, minLength: 1, maxLength: 80 }
        status: { enum: [Draft, Review, Accepted, Rejected, Withdrawn, Superseded] }
        created: { type: string, format: date }
        requires: {}
      if: { required: [status], properties: { status: { const: Superseded } } }
      then: { required: [superseded-by] }
  - id: file-name
    kind: file_name
    template: "{rfc:04}-*.md"
  - id: own-number
    kind: unique
    key: rfc
  - id: requires
    kind: references
    key: requires
    split: ","
    template: "{value:04}-*.md"
    schema:
      properties:
        status: { enum: [Draft, Review, Accepted] }
    unless: { status: [Rejected, Withdrawn, Superseded] }
  - id: superseded-by
    kind: references
    key: superseded-by
    template: "{value:04}-*.md"
  - id: sections
    kind: sections
    level: 2
    headings:
      - Summary
      - Motivation
      - { title: [Design, Detailed design] }
      - Drawbacks
      - Alternatives
      - { title: [Open questions, Unresolved questions], optional: true }
  - id: filled
    kind: not_empty
    each: { level: 2 }
    if_present: true
    unless: { status: [Draft, Withdrawn] }
  - id: short-summary
    kind: word_count
    section: Summary
    if_present: true
    max: 150
    severity: warning
  - id: nothing-open
    kind: matches
    pattern: '\b(TODO|TBD|FIXME)\b'
    max: 0
    when: { status: Accepted }
    message: Settle this before the proposal is accepted.
  - id: links
    kind: links
