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
  settings:
    errorlint:
      errorf: false # %v is how an error is quoted without passing on its verdict
    # The import table of docs/architecture.md.
    depguard:
      rules:
        controllers:
          files: ["**/controllers/**"]
          list-mode: lax
          allow: [github.com/righting-harness/righting/controllers]
          deny:
            - {pkg: github.com/righting-harness/righting, desc: a reference controller knows nothing of the harness}
        sim:
          files: ["${config-path}/sim/**"]
          list-mode: lax
          allow: [github.com/righting-harness/righting/sim]
          deny:
            - {pkg: github.com/righting-harness/righting, desc: the engine imports nothing else here}
        reports:
          files: ["${config-path}/reports/**"]
          list-mode: lax
          allow:
            - github.com/righting-harness/righting/reports
            - github.com/righting-harness/righting/sim/numbers
            - github.com/righting-harness/righting/sim/result
            - github.com/righting-harness/righting/sim/trace
          deny:
            - {pkg: github.com/righting-harness/righting, desc: reports read only traces and results}
        clusters:
          files: ["${config-path}/clusters/**", "!$test"]
          list-mode: lax
          allow: [github.com/righting-harness/righting/clusters, github.com/righting-harness/righting/sim]
          deny:
            - {pkg: github.com/righting-harness/righting, desc: clusters import only the engine}
        steps:
          files: ["${config-path}/steps/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/righting-harness/righting/clusters
            - github.com/righting-harness/righting/sim
            - github.com/righting-harness/righting/steps
          deny:
            - {pkg: github.com/righting-harness/righting, desc: the vocabulary imports only the engine and clusters}
        references:
          files: ["${config-path}/*.go", "${config-path}/cmd/*.go", "${config-path}/internal/**", "${config-path}/steps/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/righting-harness/righting/controllers, desc: only cmd/righting and steps/SYSTEM know the references}
            - {pkg: github.com/righting-harness/righting/features, desc: only cmd/righting bundles the features}
        docker:
          files: ["$all", "!${config-path}/clusters/kind/**", "!${config-path}/cmd/righting/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/righting-harness/righting/clusters/kind, desc: users must not link kind unless they ask}
            - {pkg: sigs.k8s.io/kind, desc: only clusters/kind links kind}
            - {pkg: github.com/testcontainers, desc: only clusters/kind links testcontainers}
            - {pkg: github.com/moby, desc: only clusters/kind links Docker}
            - {pkg: github.com/docker, desc: only clusters/kind links Docker}
