version: 1
objective: Record one decision, with its context and the options that were weighed.
requirements:
  - id: sections
    kind: sections
    level: 2
    headings:
      - Context and Problem Statement
      - { title: Decision Drivers, optional: true }
      - Considered Options
      - Decision Outcome
  - id: outcome
    kind: not_empty
    section: Decision Outcome
