# A chaos search on the sim backend, spread over four pods. README.md says how to run it and collect the results.
apiVersion: batch/v1
kind: Job
metadata:
  name: righting-chaos
spec:
  completionMode: Indexed
  completions: 4 # the same number as in --shard
  parallelism: 4
  # A shard that finds a bug exits with 1. It is not run again, and the others go on.
  backoffLimitPerIndex: 0
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
  template:
    spec:
      restartPolicy: Never
      # The search has its clusters in memory, and needs no right in the one that runs it.
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: chaos
          image: righting:dev
          args:
            - chaos
            - --shard=$(JOB_COMPLETION_INDEX)/4
            - --seed=1
            - --runs=1000
            - --jobs=1
            - --out=/results/shard-$(JOB_COMPLETION_INDEX)
          resources:
            requests: {cpu: "1", memory: 512Mi}
          securityContext: &restricted
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: results, mountPath: /results}
            - {name: tmp, mountPath: /tmp}
      initContainers:
        # A sidecar: when the search has ended, it writes the results to its log.
        - name: results
          image: righting:dev
          command: [/pack, /results]
          restartPolicy: Always
          securityContext: *restricted
          volumeMounts:
            - {name: results, mountPath: /results, readOnly: true}
      volumes:
        - {name: results, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
