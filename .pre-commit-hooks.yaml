- &driftgate
  id: driftgate
  name: driftgate
  description: Stops retired fields and unknown tokens in new output. Builds driftgate from source.
  entry: driftgate hook pre-commit
  language: rust
  # It reads the change from Git, as a list of names would leave out deletions.
  pass_filenames: false
  always_run: true
  # Otherwise the warnings of a passing run are hidden.
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- <<: *driftgate
  id: driftgate-system
  description: Stops retired fields and unknown tokens in new output. Uses the driftgate on the PATH.
  language: system
