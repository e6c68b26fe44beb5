# A hidden write conflict. No two tasks list the same path, yet two globs meet in one file.
title: Billing and audit trail
tasks:
  - id: schema
    title: Add the tables
    kind: code
    duration: 20m
    inputs: [docs/billing.md]
    outputs: [db/0042_billing.sql]
    writeSet: [db/]
    check: make migrate
  - id: invoices
    title: Build invoices
    kind: code
    duration: 50m
    dependsOn: [schema]
    inputs: [db/0042_billing.sql]
    outputs: [src/billing/invoices.py]
    writeSet: ["src/billing/*.py"]
    check: pytest tests/billing
  - id: audit
    title: Add audit fields to every model
    kind: code
    duration: 15m
    dependsOn: [schema]
    inputs: [db/0042_billing.sql]
    outputs: [audit fields]
    writeSet: ["src/*/models.py"]
    check: pytest tests/audit
  - id: screens
    title: Build the billing screens
    kind: code
    duration: 1h
    dependsOn: [schema]
    inputs: [docs/billing.md]
    outputs: [web/billing/Invoices.tsx]
    writeSet: [web/billing/]
    check: npm test -- billing
  - id: e2e
    title: Test paying an invoice
    kind: test
    duration: 30m
    dependsOn: [invoices, screens]
    inputs: [src/billing/invoices.py, web/billing/Invoices.tsx]
    outputs: [tests/e2e/billing.spec.ts]
    writeSet: [tests/e2e/billing.spec.ts]
    check: npx playwright test billing
  - id: release
    title: Write the release notes
    kind: docs
    duration: 10m
    dependsOn: [e2e, audit]
    inputs: [audit fields]
    outputs: [CHANGELOG.md]
    writeSet: [CHANGELOG.md]
    check: markdownlint CHANGELOG.md
