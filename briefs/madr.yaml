# Decision records in the MADR format, named like 0007-use-sqlite.md.
version: 1
objective: Record one decision, with its context and the options that were weighed.
requirements:
  - id: title
    kind: sections
    level: 1
    headings: [{ pattern: .+ }]
    extra: false
  - id: sections
    kind: sections
    level: 2
    headings:
      - Context and Problem Statement
      - { title: Decision Drivers, optional: true }
      - Considered Options
      - Decision Outcome
      - { title: Pros and Cons of the Options, optional: true }
      - { title: [More Information, Links], optional: true }
  - id: filled
    kind: not_empty
    each: { level: 2 }
    if_present: true
    message: Fill the section in, or remove it if it is optional.
  - id: options
    kind: node_count
    section: Considered Options
    if_present: true
    type: listItem
    min: 2
    severity: warning
    message: A decision needs something to decide between.
  - id: chosen
    kind: matches
    section: Decision Outcome
    if_present: true
    pattern: (?i)chosen option
    message: 'Start with: Chosen option: "…", because …'
  - id: placeholders
    kind: matches
    pattern: '\{([a-zA-Z][^{}]* [^{}]*|…)\}'
    max: 0
    message: This is left over from the template.
  - id: metadata
    kind: metadata
    schema:
      properties:
        status:
          type: string
          pattern: ^(proposed|rejected|accepted|deprecated|on hold|superseded by .+)$
        date: { type: string, format: date }
  - id: links
    kind: links
