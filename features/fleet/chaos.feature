@fleet @chaos
Feature: The fleet converges whatever goes wrong on the way

  Background:
    Given a fleet management cluster
    And it always holds that every error or detail on show is about the deployment that is wanted
    And it always holds that nothing is Ready without its agent's word
    And it always holds that no cluster that has been offline for 40m is counted as ready
    And it always holds that every summary adds up
    And it always holds that a release takes at most 1 healthy cluster down at a time
    And I commit "web/deployment.yaml" to Git:
      """
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        revisionHistoryLimit: 0
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - name: web
                image: web:1
      """
    And agents first check in after 200ms
    And agents check in every 10m
    And Fleet manages the clusters "a, b" labelled "env=prod"
    And a mistake in spec.rolloutStrategy.maxUnavailable cannot be undone

  Scenario: Two clusters get an application, and then its next release one at a time
    When I apply:
      """
      apiVersion: fleet.righting.test/v1alpha1
      kind: ClusterGroup
      metadata: {name: prod}
      spec:
        selector: {matchLabels: {env: prod}}
      ---
      apiVersion: fleet.righting.test/v1alpha1
      kind: GitRepo
      metadata: {name: shop}
      spec:
        repo: http://git/apps.git
        paths: [web]
        targets: [{clusterGroup: prod}]
        pollingInterval: 1m
        correctDrift: true
        rolloutStrategy: {maxUnavailable: 1}
      """
    And I wait 30s
    And I commit a change from "web:1" to "web:2" in "web/deployment.yaml"
    Then within 5m every cluster runs "web:2"
    And within 1m every level shows Ready
