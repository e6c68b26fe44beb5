# A plan that passes. Every task names its inputs, outputs, files and check, so nothing is unknown.
title: Team invites
sharedWrites: [CHANGELOG.md]
tasks:
  - id: contract
    title: Agree the API contract
    kind: plan
    duration: 20m
    inputs: [docs/invites.md]
    outputs: [api/invites.yaml]
    writeSet: [api/invites.yaml]
    check: npx spectral lint api/invites.yaml
  - id: api
    title: Invite endpoints
    kind: code
    duration: 1h
    dependsOn: [contract]
    inputs: [api/invites.yaml]
    outputs: [src/api/invites.py]
    writeSet: [src/api/invites.py, tests/api/, CHANGELOG.md]
    check: pytest tests/api
    maxAttempts: 2
  - id: dialog
    title: Invite dialog
    kind: code
    duration: 40m-1h
    dependsOn: [contract]
    inputs: [api/invites.yaml]
    outputs: [web/InviteDialog.tsx]
    writeSet: ["web/Invite*.{tsx,css}", CHANGELOG.md]
    check: npm test -- InviteDialog
    maxAttempts: 2
  - id: mail
    title: Invitation e-mail
    kind: code
    duration: 45m
    dependsOn: [contract]
    inputs: [api/invites.yaml]
    outputs: [src/mail/invite.py]
    writeSet: [src/mail/, tests/mail/]
    check: pytest tests/mail
  - id: guide
    title: User guide
    kind: docs
    duration: 25m
    dependsOn: [dialog]
    inputs: [web/InviteDialog.tsx]
    outputs: [docs/guide/invites.md]
    writeSet: [docs/guide/]
    check: mkdocs build --strict
  - id: e2e
    title: End-to-end test
    kind: test
    duration: 30m
    dependsOn: [api, dialog, mail]
    inputs: [src/api/invites.py, web/InviteDialog.tsx, src/mail/invite.py]
    outputs: [tests/e2e/invites.spec.ts]
    writeSet: [tests/e2e/]
    resources: [test-db]
    check: npx playwright test invites
