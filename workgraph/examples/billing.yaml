# A plan of real size. 48 tasks fold into their groups, and a conflict hides between two of them.
title: Subscription billing
tasks:
  - {id: spec, title: Write down the pricing rules, duration: 20-40m,
     inputs: [], outputs: [docs/billing/spec.md],
     writeSet: [docs/billing/spec.md], check: mkdocs build --strict}
  - {id: plans, title: Add the plan and price tables, group: Data model, dependsOn: [spec], duration: 15-25m,
     inputs: [docs/billing/spec.md], outputs: [db/plans.sql],
     writeSet: [db/plans.sql], check: make migrate FILE=plans}
  - {id: subs, title: Add the subscription table, group: Data model, dependsOn: [plans], duration: 15-30m,
     inputs: [db/plans.sql], outputs: [db/subscriptions.sql],
     writeSet: [db/subscriptions.sql], check: make migrate FILE=subscriptions}
  - {id: ledger, title: Add the invoice and ledger tables, group: Data model, dependsOn: [subs], duration: 20-40m,
     inputs: [db/subscriptions.sql], outputs: [db/ledger.sql],
     writeSet: [db/ledger.sql], check: make migrate FILE=ledger}
  - {id: seed, title: Seed the test prices, group: Data model, dependsOn: [plans], duration: 10-15m,
     inputs: [db/plans.sql], outputs: [db/seed.sql],
     writeSet: [db/seed.sql], check: make migrate FILE=seed}
  - {id: client, title: Wrap the gateway's client, group: Payment gateway, dependsOn: [spec], duration: 25-45m,
     inputs: [docs/billing/spec.md], outputs: [src/gateway/client.py],
     writeSet: [src/gateway/client.py], check: pytest tests/gateway/test_client.py}
  - {id: fake, title: Build a fake gateway for tests, group: Payment gateway, dependsOn: [client], duration: 20-40m,
     inputs: [src/gateway/client.py], outputs: [src/gateway/fake.py],
     writeSet: [src/gateway/fake.py], check: pytest tests/gateway/test_fake.py}
  - {id: cards, title: Store and replace cards, group: Payment gateway, dependsOn: [fake], duration: 20-35m,
     inputs: [src/gateway/fake.py], outputs: [src/gateway/cards.py],
     writeSet: [src/gateway/cards.py], check: pytest tests/gateway/test_cards.py}
  - {id: retries, title: Retry charges safely, group: Payment gateway, dependsOn: [fake], duration: 20-50m,
     inputs: [src/gateway/fake.py], outputs: [src/gateway/retries.py],
     writeSet: [src/gateway/retries.py], check: pytest tests/gateway/test_retries.py}
  - {id: money, title: Format money for each locale, group: Design kit, dependsOn: [spec], duration: 10-20m,
     inputs: [docs/billing/spec.md], outputs: [web/kit/money.ts],
     writeSet: [web/kit/money.ts], check: npx vitest run money}
  - {id: table, title: Build the price table, group: Design kit, dependsOn: [money], duration: 20-35m,
     inputs: [web/kit/money.ts], outputs: [web/kit/PriceTable.tsx],
     writeSet: [web/kit/PriceTable.tsx], check: npx vitest run PriceTable}
  - {id: form, title: Build the card form, group: Design kit, dependsOn: [spec], duration: 25-45m,
     inputs: [docs/billing/spec.md], outputs: [web/kit/CardForm.tsx],
     writeSet: [web/kit/CardForm.tsx], check: npx vitest run CardForm}
  - {id: start, title: Start a subscription, group: Subscriptions, dependsOn: [subs, cards], duration: 25-45m,
     inputs: [db/subscriptions.sql, src/gateway/cards.py], outputs: [src/subscriptions/start.py],
     writeSet: [src/subscriptions/start.py], check: pytest tests/subscriptions/test_start.py}
  - {id: trials, title: End trials on time, group: Subscriptions, dependsOn: [start], duration: 15-35m,
     inputs: [src/subscriptions/start.py], outputs: [src/subscriptions/trials.py],
     writeSet: [src/subscriptions/trials.py], check: pytest tests/subscriptions/test_trials.py}
  - {id: change, title: Change plan in mid-period, group: Subscriptions, dependsOn: [start, seed], duration: 30-70m,
     inputs: [src/subscriptions/start.py, db/seed.sql], outputs: [src/subscriptions/change.py],
     writeSet: [src/subscriptions/change.py], check: pytest tests/subscriptions/test_change.py}
  - {id: cancel, title: Cancel at the period's end, group: Subscriptions, dependsOn: [start], duration: 15-25m,
     inputs: [src/subscriptions/start.py], outputs: [src/subscriptions/cancel.py],
     writeSet: [src/subscriptions/cancel.py], check: pytest tests/subscriptions/test_cancel.py}
  - {id: seats, title: Count and charge for seats, group: Subscriptions, dependsOn: [change], duration: 20-45m,
     inputs: [src/subscriptions/change.py], outputs: [src/subscriptions/seats.py],
     writeSet: [src/subscriptions/seats.py], check: pytest tests/subscriptions/test_seats.py}
  - {id: events, title: Record usage events, group: Metering, dependsOn: [subs], duration: 20-35m,
     inputs: [db/subscriptions.sql], outputs: [src/metering/events.py],
     writeSet: [src/metering/events.py], check: pytest tests/metering/test_events.py}
  - {id: rollup, title: Sum usage by the hour, group: Metering, dependsOn: [events], duration: 25-55m,
     inputs: [src/metering/events.py], outputs: [src/metering/rollup.py],
     writeSet: [src/metering/rollup.py], check: pytest tests/metering/test_rollup.py}
  - {id: limits, title: Enforce each plan's limits, group: Metering, dependsOn: [rollup], duration: 20-40m,
     inputs: [src/metering/rollup.py], outputs: [src/metering/limits.py],
     writeSet: [src/metering/limits.py, src/settings.py], check: pytest tests/metering/test_limits.py}
  - {id: verify, title: Verify webhook signatures, group: Webhooks, dependsOn: [client], duration: 15-25m,
     inputs: [src/gateway/client.py], outputs: [src/webhooks/verify.py],
     writeSet: [src/webhooks/verify.py], check: pytest tests/webhooks/test_verify.py}
  - {id: dedupe, title: Ignore repeated events, group: Webhooks, dependsOn: [verify, ledger], duration: 15-35m,
     inputs: [src/webhooks/verify.py, db/ledger.sql], outputs: [src/webhooks/dedupe.py],
     writeSet: [src/webhooks/dedupe.py], check: pytest tests/webhooks/test_dedupe.py}
  - {id: paid, title: Handle payments that clear late, group: Webhooks, dependsOn: [dedupe, retries], duration: 20-45m,
     inputs: [src/webhooks/dedupe.py, src/gateway/retries.py], outputs: [src/webhooks/paid.py],
     writeSet: [src/webhooks/paid.py], check: pytest tests/webhooks/test_paid.py}
  - {id: rates, title: Look up tax rates, group: Tax, dependsOn: [plans], duration: 25-60m,
     inputs: [db/plans.sql], outputs: [src/tax/rates.py],
     writeSet: [src/tax/rates.py, src/settings.py], check: pytest tests/tax/test_rates.py}
  - {id: vat, title: Validate VAT numbers, group: Tax, dependsOn: [rates], duration: 15-30m,
     inputs: [src/tax/rates.py], outputs: [src/tax/vat.py],
     writeSet: [src/tax/vat.py], check: pytest tests/tax/test_vat.py}
  - {id: exempt, title: Handle exempt customers, group: Tax, dependsOn: [rates], duration: 10-25m,
     inputs: [src/tax/rates.py], outputs: [src/tax/exempt.py],
     writeSet: [src/tax/exempt.py], check: pytest tests/tax/test_exempt.py}
  - {id: lines, title: Work out the invoice lines, group: Invoices, dependsOn: [seats, rollup, ledger], duration: 30-60m,
     inputs: [src/subscriptions/seats.py, src/metering/rollup.py, db/ledger.sql], outputs: [src/invoices/lines.py],
     writeSet: [src/invoices/lines.py], check: pytest tests/invoices/test_lines.py}
  - {id: totals, title: Add tax and round the totals, group: Invoices, dependsOn: [lines, vat, exempt], duration: 20-40m,
     inputs: [src/invoices/lines.py, src/tax/vat.py, src/tax/exempt.py], outputs: [src/invoices/totals.py],
     writeSet: [src/invoices/totals.py], check: pytest tests/invoices/test_totals.py}
  - {id: numbers, title: Number invoices without gaps, group: Invoices, dependsOn: [ledger], duration: 15-35m,
     inputs: [db/ledger.sql], outputs: [src/invoices/numbers.py],
     writeSet: [src/invoices/numbers.py], check: pytest tests/invoices/test_numbers.py}
  - {id: pdf, title: Render invoices as PDF, group: Invoices, dependsOn: [totals, numbers], duration: 25-50m,
     inputs: [src/invoices/totals.py, src/invoices/numbers.py], outputs: [src/invoices/pdf.py],
     writeSet: [src/invoices/pdf.py], check: pytest tests/invoices/test_pdf.py}
  - {id: credit, title: Issue credit notes, group: Invoices, dependsOn: [totals], duration: 20-40m,
     inputs: [src/invoices/totals.py], outputs: [src/invoices/credit.py],
     writeSet: [src/invoices/credit.py], check: pytest tests/invoices/test_credit.py}
  - {id: pricing, title: Build the pricing page, group: Checkout, dependsOn: [table, seed], duration: 20-40m,
     inputs: [web/kit/PriceTable.tsx, db/seed.sql], outputs: [web/checkout/Pricing.tsx],
     writeSet: [web/checkout/Pricing.tsx], check: npx vitest run Pricing}
  - {id: pay, title: Build the payment step, group: Checkout, dependsOn: [pricing, form, trials], duration: 30-60m,
     inputs: [web/checkout/Pricing.tsx, web/kit/CardForm.tsx, src/subscriptions/trials.py], outputs: [web/checkout/Pay.tsx],
     writeSet: [web/checkout/Pay.tsx], check: npx vitest run Pay}
  - {id: challenge, title: Handle the bank's challenge, group: Checkout, dependsOn: [pay], duration: 25-70m,
     inputs: [web/checkout/Pay.tsx], outputs: [web/checkout/Challenge.tsx],
     writeSet: [web/checkout/Challenge.tsx], check: npx vitest run Challenge}
  - {id: schedule, title: Schedule further attempts, group: Failed payments, dependsOn: [paid, cancel], duration: 20-40m,
     inputs: [src/webhooks/paid.py, src/subscriptions/cancel.py], outputs: [src/dunning/schedule.py],
     writeSet: [src/dunning/schedule.py], check: pytest tests/dunning/test_schedule.py}
  - {id: emails, title: Write the reminder emails, group: Failed payments, dependsOn: [schedule], duration: 15-30m,
     inputs: [src/dunning/schedule.py], outputs: [src/dunning/emails.py],
     writeSet: [src/dunning/emails.py], check: pytest tests/dunning/test_emails.py}
  - {id: suspend, title: Suspend unpaid accounts, group: Failed payments, dependsOn: [schedule], duration: 15-35m,
     inputs: [src/dunning/schedule.py], outputs: [src/dunning/suspend.py],
     writeSet: [src/dunning/suspend.py], check: pytest tests/dunning/test_suspend.py}
  - {id: overview, title: Show the plan and its usage, group: Billing portal, dependsOn: [limits, pay], duration: 25-45m,
     inputs: [src/metering/limits.py, web/checkout/Pay.tsx], outputs: [web/portal/Overview.tsx],
     writeSet: [web/portal/Overview.tsx], check: npx vitest run Overview}
  - {id: history, title: List and download invoices, group: Billing portal, dependsOn: [pdf], duration: 20-35m,
     inputs: [src/invoices/pdf.py], outputs: [web/portal/History.tsx],
     writeSet: [web/portal/History.tsx], check: npx vitest run History}
  - {id: upgrade, title: Upgrade and downgrade, group: Billing portal, dependsOn: [overview], duration: 25-50m,
     inputs: [web/portal/Overview.tsx], outputs: [web/portal/Upgrade.tsx],
     writeSet: [web/portal/Upgrade.tsx], check: npx vitest run Upgrade}
  - {id: refunds, title: Refund an invoice, group: Back office, dependsOn: [credit, paid], duration: 20-40m,
     inputs: [src/invoices/credit.py, src/webhooks/paid.py], outputs: [src/admin/refunds.py],
     writeSet: [src/admin/refunds.py], check: pytest tests/admin/test_refunds.py}
  - {id: revenue, title: Report monthly revenue, group: Back office, dependsOn: [credit], duration: 25-55m,
     inputs: [src/invoices/credit.py], outputs: [src/admin/revenue.py],
     writeSet: [src/admin/revenue.py], check: pytest tests/admin/test_revenue.py}
  - {id: reconcile, title: Reconcile with the gateway, group: Back office, dependsOn: [refunds], duration: 30-60m,
     inputs: [src/admin/refunds.py], outputs: [src/admin/reconcile.py],
     writeSet: [src/admin/reconcile.py], check: pytest tests/admin/test_reconcile.py}
  - {id: import, title: Move existing customers over, dependsOn: [pdf], duration: 30-90m,
     inputs: [src/invoices/pdf.py], outputs: [src/legacy/migrate.py],
     writeSet: [src/legacy/migrate.py], check: pytest tests/legacy/test_migrate.py}
  - {id: e2e, title: Test the whole journey, dependsOn: [upgrade, history, challenge, emails, suspend], duration: 30-75m,
     inputs: [web/portal/Upgrade.tsx, web/portal/History.tsx, web/checkout/Challenge.tsx, src/dunning/emails.py, src/dunning/suspend.py], outputs: [e2e/billing.spec.ts],
     writeSet: [e2e/billing.spec.ts], check: npx playwright test billing}
  - {id: guide, title: Write the help pages, dependsOn: [upgrade, history], duration: 20-35m,
     inputs: [web/portal/Upgrade.tsx, web/portal/History.tsx], outputs: [docs/billing/guide.md],
     writeSet: [docs/billing/guide.md], check: mkdocs build --strict}
  - {id: runbook, title: Write the on-call runbook, dependsOn: [reconcile, revenue], duration: 15-30m,
     inputs: [src/admin/reconcile.py, src/admin/revenue.py], outputs: [docs/billing/runbook.md],
     writeSet: [docs/billing/runbook.md], check: mkdocs build --strict}
  - {id: launch, title: Turn billing on, dependsOn: [e2e, guide, runbook, import], duration: 5-10m,
     inputs: [e2e/billing.spec.ts, docs/billing/guide.md, docs/billing/runbook.md, src/legacy/migrate.py], outputs: [src/flags.py],
     writeSet: [src/flags.py], check: pytest tests/test_flags.py}
