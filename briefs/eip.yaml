# Ethereum Improvement Proposals, after the rules of EIP-1. Run it on the folder EIPS.
version: 1
objective: Follow EIP-1.
requirements:
  - id: preamble
    kind: metadata
    key_order: true
    schema:
      required: [eip, title, author, status, type, created]
      additionalProperties: false
      properties:
        eip: { type: integer }
        title: { type: string }
        description: { type: string }
        author: { type: string }
        discussions-to: { type: string, format: uri }
        status: { enum: [Draft, Review, Last Call, Final, Stagnant, Withdrawn, Living, Moved] }
        last-call-deadline: { type: string, format: date }
        type: { enum: [Standards Track, Meta, Informational] }
        category: { enum: [Core, Networking, Interface, ERC] }
        created: { type: string, format: date }
        requires: { type: [integer, string], pattern: '^\d+(, \d+)*$' }
        withdrawal-reason: { type: string }
      allOf:
        - if: { required: [type], properties: { type: { const: Standards Track } } }
          then: { required: [category] }
        - if: { required: [status], properties: { status: { const: Last Call } } }
          then: { required: [last-call-deadline] }
    unless: { status: Moved }
  - id: file-name
    kind: file_name
    template: eip-{eip}.md
  - id: own-number
    kind: unique
    key: eip
  - id: requires
    kind: references
    key: requires
    split: ","
    template: eip-{value}.md
  - id: final-requires-final
    kind: references
    key: requires
    split: ","
    template: eip-{value}.md
    schema: { properties: { status: { enum: [Final, Living, Moved] } } }
    when: { status: Final }
  - id: sections
    kind: sections
    level: 2
    headings:
      - Abstract
      - { title: Motivation, optional: true }
      - Specification
      - Rationale
      - { title: Backwards Compatibility, optional: true }
      - { title: Test Cases, optional: true }
      - { title: Reference Implementation, optional: true }
      - Security Considerations
      - Copyright
    when: { type: Standards Track }
    unless: { status: [Moved, Withdrawn] }
  - id: filled
    kind: not_empty
    each: { level: 2 }
    if_present: true
    when: { status: [Review, Last Call, Final] }
  - id: nothing-open
    kind: matches
    pattern: '\b(TODO|TBD)\b'
    max: 0
    when: { status: [Last Call, Final] }
  - id: links
    kind: links
