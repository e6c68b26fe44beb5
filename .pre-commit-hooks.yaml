- id: workgraph
  name: workgraph check
  description: Checks the project's plan. Name another plan, or add options, under `args`.
  language: python
  entry: workgraph check
  args: [.]
  # A plan may span several files, so it is checked whole whenever one that could belong to it has changed.
  pass_filenames: false
  files: \.(ya?ml|jsonl?|jsonc|md|mmd|csv|tsv|xlsx)$
