version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - testifylint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        one-machine:
          deny:
            - pkg: github.com/asynkron/protoactor-go/remote
              desc: any peer could stop any actor, and one unknown message crashes the receiver
            - pkg: github.com/asynkron/protoactor-go/cluster
              desc: a chat is tied to its machine, and a joining member stops live actors
        plain-client:
          files: ["**/client/*.go", "**/messages/*.go", "!$test"]
          deny:
            - pkg: github.com/asynkron/protoactor-go
              desc: a client needs no actors
            - pkg: github.com/acpmux-actors/acpmux-actors/actors
              desc: a client needs no actors
            - pkg: github.com/acpmux-actors/acpmux-actors/supervision
              desc: a client needs no actors
            - pkg: github.com/acpmux-actors/acpmux-actors$
              desc: a client needs no actors
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^sync\.(Mutex|RWMutex|Map|Cond|NewCond)$
          msg: no locks in or between actors; give the state one owner
        - pattern: ^sync\.WaitGroup\.Go$
          msg: a panic here would end the daemon; use package routine
        - pattern: ^time\.Sleep$
          msg: wait on an event; inside a synctest bubble, say so in a nolint comment
        - pattern: ^actor\.(.*\.)?(NewFuture|RequestFuture|StopFuture|PoisonFuture|ReenterAfter)$
          msg: futures race and overtake earlier messages; use Request and Respond with a pending map
        - pattern: ^actor\..*\.Stash$
          msg: a restart reverses the stash
        - pattern: ^actor\.Bounded(Dropping)?$
          msg: bounded mailboxes busy-spin; use credits at the edges
        - pattern: ^(actor|scheduler)\..*\.(SetReceiveTimeout|SendRepeatedly|RequestRepeatedly)$
          msg: it has a data race; use SendOnce with a token
        - pattern: ^eventstream\..*\.SubscribeWithPredicate$
          msg: it has a data race; filter in the handler
        - pattern: ^actor\.(WithMetricProviders|WithDefaultPrometheusProvider|Config\.MetricsProvider)$
          msg: the metrics provider listens on all interfaces and leaks a callback per spawn
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: ${base-path}/test/lint/rules.go
    govet:
      enable: [nilness, unusedwrite]
    misspell:
      ignore-rules: [cancelled, cancelling]
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [require-error]
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo, gocritic]
        text: would end the daemon
        path: ^(client/|internal/cli/|examples/|test/)|_test\.go$ # no chat lives in these
      - linters: [forbidigo]
        text: time.Sleep
        path: ^test/yardstick/ # it paces its load by the clock
      - linters: [forbidigo]
        text: no locks in or between actors
        path-except: ^(actors/|supervision/|messages/|internal/chat/|internal/daemon/|[^/]+\.go$)

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
