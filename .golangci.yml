version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - forbidigo
    - forcetypeassert
    - gocritic
    - intrange
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions: # these record an error, and return it only so that a hint can be added
        - (*github.com/brine-cm/brine/internal/diag.Diagnostic).WithHint
        - (*github.com/brine-cm/brine/internal/state/compile.High).errorf
    forbidigo:
      forbid:
        - pattern: ^os\.(WriteFile|Create|OpenFile|Mkdir|MkdirAll|Remove|RemoveAll|Rename|Chmod|Chown|Lchown|Chtimes|Symlink|Link|Truncate|Setenv|Unsetenv|Chdir)$
          msg: a module changes the machine only through host.Writer, which a dry run withholds
        - pattern: InsecureSkipVerify
          msg: only internal/tlsclient makes TLS clients
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: error-strings # scripts match on Salt's messages, which are sentences
          disabled: true
    staticcheck:
      checks: [all, -ST1005] # the same
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        text: host.Writer
        path-except: internal/modules/
      - linters: [forbidigo]
        path: internal/tlsclient/
      - linters: [forbidigo, forcetypeassert]
        path: _test\.go

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/brine-cm/brine]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
