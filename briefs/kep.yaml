# Kubernetes Enhancement Proposals. Run it on 'keps/*/**/README.md'.
version: 1
objective: Follow the KEP template.
sidecar: kep.yaml
requirements:
  - id: metadata
    kind: metadata
    schema:
      required: [title, kep-number, authors, owning-sig, status]
      properties:
        authors: { type: array, minItems: 1 }
        owning-sig: { type: string, pattern: ^sig- }
        status:
          enum: [provisional, implementable, implemented, deferred, rejected, withdrawn, replaced, removed]
        creation-date: { type: string, format: date }
        stage: { enum: [alpha, beta, stable, deprecated, disabled, removed] }
      if: { required: [status], properties: { status: { const: implementable } } }
      then: { required: [latest-milestone] }
  - id: folder-name
    kind: file_name
    template: "{kep-number}-*/README.md"
  - id: own-number
    kind: unique
    key: kep-number
  - id: sections
    kind: sections
    level: 2
    headings:
      - Summary
      - Motivation
      - Proposal
      - { title: Design Details, optional: true }
      - { title: Production Readiness Review Questionnaire, optional: true }
      - { title: Implementation History, optional: true }
  - id: summary
    kind: not_empty
    each: { level: 2, pattern: ^Summary$ }
    if_present: true
  - id: signed-off
    kind: checklist
    section: Release Signoff Checklist
    if_present: true
    pattern: ^\(R\)
    when: { status: implemented }
    severity: warning
  - id: resolved
    kind: matches
    pattern: <<\[UNRESOLVED
    max: 0
    when: { status: implemented }
  - id: links
    kind: links
