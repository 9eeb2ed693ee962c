@kubernetes
Feature: Jobs

  Background:
    Given a cluster

  Scenario: An indexed Job runs each index once, two at a time
    Given it always holds that Job "work" satisfies "self.status.active <= 2"
    When I apply:
      """yaml
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        completionMode: Indexed
        completions: 3
        parallelism: 2
        template:
          spec:
            restartPolicy: Never
            containers: [{name: app, image: "righting.test/app:1", command: [/workload, succeed, --after, 2s]}]
      """
    Then within 2m Job "work" has condition Complete=True
    And Job "work" has status.completedIndexes "0-2"
    And the number of Pod labelled "job-name=work" is 3

  Scenario: A Job retries after a wait, and fails for good past its back-off limit
    Given pods with image "righting.test/app:1" crash on start
    When I apply "manifests/job.yaml"
    Then within 1m Job "work" has status.failed 1
    And for 3s the number of Pod labelled "job-name=work" is 1
    And within 1m Job "work" has condition Failed=True with reason "BackoffLimitExceeded"
    When pods with image "righting.test/app:1" run normally again
    Then for 2s the number of Pod labelled "job-name=work" is 2

  Scenario: A pod that vanishes counts as a failure, and its successor completes the Job
    Given the next pod with image "righting.test/app:1" vanishes
    When I apply "manifests/job.yaml"
    Then within 2m Job "work" has condition Complete=True
    And Job "work" has status.failed 1

  Scenario: A Job that hangs is ended at its deadline, and cleared away after its time to live
    Given pods with image "righting.test/app:1" never finish
    When I apply "manifests/job.yaml"
    Then within 1m Job "work" has status.active 1
    When I set spec.activeDeadlineSeconds of Job "work" to 8
    Then within 1m Job "work" has condition Failed=True with reason "DeadlineExceeded"
    And Job "work" has status.failed 1
    When I set spec.ttlSecondsAfterFinished of Job "work" to 1
    Then within 1m Job "work" is gone

  Scenario: Suspending a Job stops its pod, and is no failure
    Given the next pod with image "righting.test/app:1" never finishes
    When I apply "manifests/job.yaml"
    Then within 1m every Pod labelled "job-name=work" has status.phase "Running"
    When I set spec.suspend of Job "work" to true
    Then within 1m the number of Pod labelled "job-name=work" is 0
    When I set spec.suspend of Job "work" to false
    Then within 1m Job "work" has condition Complete=True
    And Job "work" has no status.failed

  Scenario: Suspending a Job clears its start time
    Given pods with image "righting.test/app:1" never finish
    When I apply "manifests/job.yaml"
    Then within 1m every Pod labelled "job-name=work" has status.phase "Running"
    When I set spec.suspend of Job "work" to true
    Then within 1m Job "work" has condition Suspended=True
    And Job "work" has no status.startTime

  Scenario: A Job that replaces only failed pods waits to see how a deleted one ends
    When I apply:
      """yaml
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        backoffLimit: 0
        podReplacementPolicy: Failed
        template:
          spec:
            restartPolicy: Never
            containers: [{name: app, image: "righting.test/app:1", command: [/workload, serve], lifecycle: {preStop: {sleep: {seconds: 3}}}}]
      """
    Then within 1m Job "work" has status.ready 1
    When a Pod labelled "job-name=work" is preempted
    Then within 1m Job "work" has condition Complete=True

  Scenario: A failure policy forgives a disruption, and fails the Job for an exit code
    When I apply:
      """yaml
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        backoffLimit: 0
        podFailurePolicy:
          rules:
            - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
            - {action: FailJob, onExitCodes: {operator: In, values: [3]}}
        template:
          spec:
            restartPolicy: Never
            containers: [{name: app, image: "righting.test/app:1", command: [/workload, fail, --code, "3", --after, 10s]}]
      """
    Then within 1m Job "work" has status.ready 1
    When a Pod labelled "job-name=work" is preempted
    Then within 2m Job "work" has condition Failed=True with reason "PodFailurePolicy"
    And Job "work" has status.failed 1

  Scenario: A CronJob makes a Job each time, and keeps the last
    When I apply:
      """yaml
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: tick}
      spec:
        schedule: "* * * * *"
        successfulJobsHistoryLimit: 1
        jobTemplate:
          spec:
            template:
              spec:
                restartPolicy: Never
                containers: [{name: app, image: "righting.test/app:1", command: [/workload, succeed, --after, 2s]}]
      """
    Then within 2m CronJob "tick" satisfies "has(self.status.lastSuccessfulTime)"
    And within 2m the number of Job is 2
    When I set spec.suspend of CronJob "tick" to true
    Then within 1m the number of Job is 1
    And CronJob "tick" has no status.active
