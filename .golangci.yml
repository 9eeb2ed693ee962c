version: "2"

run:
  timeout: 60m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - nolintlint
    - unconvert
  exclusions:
    rules:
      # With a warm cache staticcheck can miss that a name is deprecated, and the directive about it then looks unused.
      - {linters: [nolintlint], text: 'is unused for linter "staticcheck"'}
  settings:
    errorlint:
      errorf: false # %v is how an error is quoted without passing on its verdict
    # The table of docs/architecture.md. An import has to pass every rule whose files match.
    depguard:
      rules:
        # What each part may take from this module.
        reference-systems:
          files: ["${config-path}/{controllers,features}/**"]
          list-mode: lax
          allow: [github.com/righting-harness/righting/controllers]
          deny: &the-rest [pkg: github.com/righting-harness/righting]
        stored-formats:
          files: ["${config-path}/sim/{numbers,trace,result}/**"]
          list-mode: lax
          allow:
            - github.com/righting-harness/righting/sim/numbers
            - github.com/righting-harness/righting/sim/trace
            - github.com/righting-harness/righting/sim/result
          deny: *the-rest
        sources:
          files: ["${config-path}/internal/{source,yamldoc,gomodule}/**"]
          list-mode: lax
          allow:
            - github.com/righting-harness/righting/sim/numbers
            - github.com/righting-harness/righting/sim/trace
            - github.com/righting-harness/righting/sim/result
            - github.com/righting-harness/righting/internal/source
            - github.com/righting-harness/righting/internal/yamldoc
          deny: *the-rest
        engine:
          files: ["${config-path}/sim/**"]
          list-mode: lax
          allow:
            - github.com/righting-harness/righting/sim/
            - github.com/righting-harness/righting/internal/gomodule
            - github.com/righting-harness/righting/internal/source
            - github.com/righting-harness/righting/internal/yamldoc
          deny: *the-rest
        clusters:
          files: ["${config-path}/clusters/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/righting-harness/righting/clusters/
            - github.com/righting-harness/righting/sim/backend
            - github.com/righting-harness/righting/sim/sched
          deny: *the-rest
        reports:
          files: ["${config-path}/reports/**"]
          list-mode: lax
          allow:
            - github.com/righting-harness/righting/reports
            - github.com/righting-harness/righting/sim/numbers
            - github.com/righting-harness/righting/sim/trace
            - github.com/righting-harness/righting/sim/result
          deny: *the-rest

        # The order within sim/. Each rule exempts a row and the rows below it, and keeps the others from that row.
        above-sched:
          files: ["${config-path}/sim/**", "!${config-path}/sim/{sched,run,backend,wire,hotloop,kindschema,predicate,endstate,shipped,process,view,claim,judge,world,plan,change,fault,oracle,search}/**"]
          deny: [pkg: github.com/righting-harness/righting/sim/sched, pkg: github.com/righting-harness/righting/sim/run]
        above-backend:
          files: ["${config-path}/sim/**", "!${config-path}/sim/{backend,wire,hotloop,kindschema,predicate,endstate,shipped,process,view,claim,judge,world,plan,change,fault,oracle,search}/**"]
          deny: [pkg: github.com/righting-harness/righting/sim/backend]
        above-wire:
          files: ["${config-path}/sim/**", "!${config-path}/sim/{wire,hotloop,kindschema,predicate,endstate,shipped,process,view,claim,judge,world,plan,change,fault,oracle,search}/**"]
          deny: [pkg: github.com/righting-harness/righting/sim/wire]
        above-hotloop:
          files: ["${config-path}/sim/**", "!${config-path}/sim/{hotloop,kindschema,predicate,endstate,shipped,process,view,claim,judge,world,plan,change,fault,oracle,search}/**"]
          deny:
            - pkg: github.com/righting-harness/righting/sim/hotloop
            - pkg: github.com/righting-harness/righting/sim/kindschema
            - pkg: github.com/righting-harness/righting/sim/predicate
            - pkg: github.com/righting-harness/righting/sim/endstate
            - pkg: github.com/righting-harness/righting/sim/shipped
        above-process:
          files: ["${config-path}/sim/**", "!${config-path}/sim/{process,view,claim,judge,world,plan,change,fault,oracle,search}/**"]
          deny: [pkg: github.com/righting-harness/righting/sim/process]
        above-view:
          files: ["${config-path}/sim/**", "!${config-path}/sim/{view,claim,judge,world,plan,change,fault,oracle,search}/**"]
          deny:
            - pkg: github.com/righting-harness/righting/sim/view
            - pkg: github.com/righting-harness/righting/sim/claim
            - pkg: github.com/righting-harness/righting/sim/judge
        above-world:
          files: ["${config-path}/sim/**", "!${config-path}/sim/{world,plan,change,fault,oracle,search}/**"]
          deny: [pkg: github.com/righting-harness/righting/sim/world]
        above-plan:
          files: ["${config-path}/sim/**", "!${config-path}/sim/{plan,change,fault,oracle,search}/**"]
          deny: [pkg: github.com/righting-harness/righting/sim/plan]
        above-change:
          files: ["${config-path}/sim/**", "!${config-path}/sim/{change,fault,oracle,search}/**"]
          deny:
            - pkg: github.com/righting-harness/righting/sim/change
            - pkg: github.com/righting-harness/righting/sim/fault
            - pkg: github.com/righting-harness/righting/sim/oracle
        above-search:
          files: ["${config-path}/sim/**", "!${config-path}/sim/search/**"]
          deny: [pkg: github.com/righting-harness/righting/sim/search]

        # The order of the rows after reports/.
        above-steps:
          files: ["${config-path}/internal/**", "!${config-path}/internal/{backends,worker,repro}/**", "!$test"]
          deny: [pkg: github.com/righting-harness/righting/steps/]
        above-backends:
          files: ["${config-path}/{internal,steps}/**", "!${config-path}/{internal/backends,internal/worker,internal/repro,steps/systems}/**", "!$test"]
          deny:
            - pkg: github.com/righting-harness/righting/internal/backends
            - pkg: github.com/righting-harness/righting/internal/worker
            - pkg: github.com/righting-harness/righting/internal/repro
        above-api:
          files: ["${config-path}/{internal,steps}/**", "!${config-path}/steps/systems/**", "!$test"]
          deny: [pkg: github.com/righting-harness/righting$, pkg: github.com/righting-harness/righting/cmd]
        above-tests:
          files: ["$all", "!${config-path}/{test,examples,deploy}/**", "!$test"]
          deny:
            - pkg: github.com/righting-harness/righting/test/
            - pkg: github.com/righting-harness/righting/examples/
            - pkg: github.com/righting-harness/righting/internal/clitest

        # What a program links only if it asks.
        references:
          files: ["$all", "!${config-path}/{controllers,steps/systems,cmd/righting}/**", "!$test"]
          deny: [pkg: github.com/righting-harness/righting/controllers/, pkg: github.com/righting-harness/righting/steps/systems/]
        features:
          files: ["$all", "!${config-path}/cmd/righting/**", "!$test"]
          deny: [pkg: github.com/righting-harness/righting/features]
        kind:
          files: ["$all", "!${config-path}/{clusters/kind,cmd/righting}/**"]
          deny:
            - pkg: github.com/righting-harness/righting/clusters/kind
            - pkg: sigs.k8s.io/kind
            - pkg: github.com/testcontainers
            - pkg: github.com/moby
            - pkg: github.com/docker
        kubernetes:
          files: ["$all", "!${config-path}/{clusters/simulated/upstream,cmd/righting}/**", "!$test"]
          deny: [pkg: k8s.io/kubernetes, pkg: github.com/righting-harness/righting/clusters/simulated/upstream]
        no-gherkin:
          files: ["${config-path}/sim/**"]
          deny: [pkg: github.com/cucumber]
        no-controller-runtime:
          files: ["${config-path}/sim/process/*.go"]
          deny: [pkg: sigs.k8s.io/controller-runtime]
