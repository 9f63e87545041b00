version: "2"
run:
  timeout: 20m
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
    - wastedassign
  settings:
    errorlint:
      errorf: false
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
