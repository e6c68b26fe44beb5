# Map and reduce. One task fans out to twelve workers, and their retries could break the budget.
title: Licence audit
budget: {tokens: 1000000}
tasks:
  - id: split
    title: Split the packages into batches
    kind: plan
    duration: 5m
    inputs: [package-lock.json]
    outputs: [audit/batches.json]
    writeSet: [audit/batches.json]
    check: jq -e length audit/batches.json
    usage: {calls: 4, tokens: 20000, costUnits: 0.2}
  - id: scan
    title: Read each batch's licences
    kind: security
    duration: 15m
    fanOut: 12
    maxAttempts: 2
    dependsOn: [split]
    inputs: [audit/batches.json]
    outputs: ["audit/part-{i}.json"]
    writeSet: ["audit/part-{i}.json"]
    check: python tools/validate_part.py
    usage: {calls: 15, tokens: 60000, costUnits: 0.6}
  - id: merge
    title: Merge the findings
    kind: docs
    duration: 10m
    dependsOn: [scan]
    inputs: ["audit/part-*.json"]
    outputs: [audit/report.md]
    writeSet: [audit/report.md]
    check: python tools/validate_report.py
    usage: {calls: 6, tokens: 80000, costUnits: 0.8}
