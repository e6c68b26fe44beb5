# Agents with contracts. The writer strays outside its folder; mend that, and see which role holds the team back.
title: Search filters
agents:
  - {id: builder, accepts: [code, test], allowedWritePrefixes: [src/, tests/], allowedHandoffs: [reviewer, writer]}
  - {id: writer, accepts: [docs], allowedWritePrefixes: [docs/], allowedHandoffs: [reviewer]}
  - {id: reviewer, accepts: [review, security], allowedWritePrefixes: [], allowedHandoffs: []}
tasks:
  - id: parser
    title: Parse filter queries
    kind: code
    agent: builder
    status: completed
    duration: 40m
    outputs: [src/search/parser.py]
    writeSet: [src/search/parser.py]
    check: pytest tests/search/test_parser.py
  - id: dates
    title: Filter by date
    kind: code
    status: running
    duration: 45m
    dependsOn: [parser]
    inputs: [src/search/parser.py]
    outputs: [src/search/dates.py]
    writeSet: [src/search/dates.py]
    check: pytest tests/search/test_dates.py
  - id: labels
    title: Filter by label
    kind: code
    duration: 45m
    dependsOn: [parser]
    inputs: [src/search/parser.py]
    outputs: [src/search/labels.py]
    writeSet: [src/search/labels.py]
    check: pytest tests/search/test_labels.py
  - id: manual
    title: Document the syntax
    kind: docs
    agent: writer
    duration: 40m
    dependsOn: [parser]
    inputs: [src/search/parser.py]
    outputs: [docs/search.md]
    writeSet: [docs/search.md, src/search/help.py]
    check: mkdocs build --strict
  - id: audit
    title: Look for query injection
    kind: security
    duration: 20m
    dependsOn: [dates, labels, manual]
    inputs: [src/search/]
    outputs: [audit report]
    writeSet: []
    check: semgrep --error src/search
