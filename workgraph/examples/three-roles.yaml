# Three roles, one chain. Naming a planner, a coder and a reviewer does not make their work parallel.
title: Password reset
tasks:
  - id: design
    title: Design the reset flow
    kind: plan
    agent: planner
    duration: 30m
    inputs: [docs/accounts.md]
    outputs: [docs/reset.md]
    writeSet: [docs/reset.md]
    check: markdownlint docs/reset.md
  - id: tokens
    title: Issue and expire tokens
    kind: code
    agent: coder
    duration: 45m
    dependsOn: [design]
    inputs: [docs/reset.md]
    outputs: [src/reset/tokens.py]
    writeSet: [src/reset/tokens.py, tests/test_tokens.py]
    check: pytest tests/test_tokens.py
  - id: email
    title: Write the reset e-mail
    kind: code
    agent: coder
    duration: 40m
    dependsOn: [tokens]
    inputs: [docs/reset.md]
    outputs: [src/reset/email.py]
    writeSet: [src/reset/email.py, tests/test_email.py]
    check: pytest tests/test_email.py
  - id: review
    title: Review the change
    kind: review
    agent: reviewer
    duration: 20m
    dependsOn: [email]
    inputs: [src/reset/tokens.py, src/reset/email.py]
    outputs: [review notes]
    writeSet: []
    check: Looks good to the reviewer
