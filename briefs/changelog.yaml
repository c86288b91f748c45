# A changelog in the Keep a Changelog format.
version: 1
objective: List the changes of each release, newest first.
requirements:
  - id: title
    kind: sections
    level: 1
    headings: [{ title: [Changelog, Change Log] }]
    extra: false
  - id: releases
    kind: sections
    level: 2
    extra: false
    headings:
      - { title: [Unreleased, "[Unreleased]"], optional: true }
      - pattern: '^\[?v?\d+\.\d+\.\d+[^\] ]*\]? [-–] \d{4}-\d{2}-\d{2}( \[YANKED\])?$'
        optional: true
        repeat: true
    message: 'A release is headed like this: ## [1.4.0] - 2027-01-31'
  - id: has-a-section
    kind: sections
    level: 2
    headings: [{ pattern: .+, repeat: true }]
  - id: newest-first
    kind: heading_order
    level: 2
    pattern: '^\[?v?(\d+\.\d+\.\d+[^\] ]*)'
    by: version
    strict: true
    descending: true
  - id: dates
    kind: heading_order
    level: 2
    pattern: '\d{4}-\d{2}-\d{2}'
    by: date
    descending: true
    # A fix to an older line may rightly be dated after a newer release.
    severity: warning
  - id: kinds-of-change
    kind: sections
    each: { level: 2 }
    if_present: true
    level: 3
    ordered: false
    extra: false
    headings:
      - { title: Added, optional: true }
      - { title: Changed, optional: true }
      - { title: Deprecated, optional: true }
      - { title: Removed, optional: true }
      - { title: Fixed, optional: true }
      - { title: Security, optional: true }
  - id: releases-filled
    kind: not_empty
    each: { level: 2, pattern: '\d' }
    if_present: true
  - id: links
    kind: links
