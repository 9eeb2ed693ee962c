@fleet
Feature: What an offline cluster last said does not outlive the commit that it was about
  Only its agent reports on a cluster. When the agent goes silent just after reporting a failure, nobody is left
  to take the failure back.

  Background:
    Given a fleet management cluster
    And it always holds that every error or detail on show is about the deployment that is wanted
    And it always holds that nothing is Ready without its agent's word
    And it always holds that no cluster that has been offline for 55m is counted as ready
    And it always holds that every summary adds up
    And I commit "web/deployment.yaml" to Git:
      """
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        minReadySeconds: 1
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - name: web
                image: web:1
                lifecycle:
                  preStop: {sleep: {seconds: 1}}
      """
    And I apply:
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
        pollingInterval: 2s
      """
    And agents first check in after 200ms
    And Fleet manages the clusters "a, b" labelled "env=prod"
    And within 2m every cluster runs "web:1"
    And within 1m every level shows Ready

  @headline @catches:fleet/stale-error
  Scenario: A corrected commit clears the error although one cluster is offline
    When I commit a change from "preStop" to "preStart" in "web/deployment.yaml"
    Then within 1m every level shows ErrApplied with "strict decoding error: unknown field"
    And every level shows ErrApplied with "lifecycle.preStart"
    When cluster "a" goes offline
    And I commit a change from "web:1" to "web:2" in "web/deployment.yaml"
    Then within 1m BundleDeployment "cluster-b/shop-web" satisfies "self.spec.files[0].content.contains('web:2')"
    And within 1m BundleDeployment "cluster-b/shop-web" shows ErrApplied with "preStart"
    When I commit a change from "preStart" to "preStop" in "web/deployment.yaml"
    Then within 2m every cluster but "a" runs "web:2"
    And within 1m no level mentions "preStart"
    And within 1m Cluster "b" shows Ready
    And within 1m GitRepo "shop" shows WaitApplied with "WaitApplied(1) [Cluster a]"
    And Cluster "a" shows WaitApplied
    When cluster "a" comes back
    Then within 3m cluster "a" runs "web:2"
    And within 1m every level shows Ready

  @catches:fleet/stale-error
  Scenario: A plain revert clears it too, and the offline cluster is not taken for Ready
    When I commit a change from "preStop" to "preStart" in "web/deployment.yaml"
    Then within 1m every level shows ErrApplied with "preStart"
    When cluster "a" goes offline
    And I commit a change from "preStart" to "preStop" in "web/deployment.yaml"
    Then within 1m no level mentions "preStart"
    And within 1m GitRepo "shop" counts 1 of 2 clusters as ready
    And for 5s Cluster "a" shows WaitApplied
    When cluster "a" comes back
    Then within 3m every level shows Ready

  Scenario: The workaround: take the offline cluster out of the group
    When I commit a change from "preStop" to "preStart" in "web/deployment.yaml"
    Then within 1m every level shows ErrApplied with "preStart"
    When cluster "a" goes offline
    And I set metadata.labels.env of Cluster "a" to repair
    Then within 1m BundleDeployment "cluster-a/shop-web" is gone
    When I commit a change from "preStart" to "preStop" in "web/deployment.yaml"
    Then within 1m every level shows Ready
    And ClusterGroup "prod" counts 1 of 1 cluster as ready
    When cluster "a" comes back
    Then within 3m Deployment "web" in cluster "a" is gone
    When I set metadata.labels.env of Cluster "a" to prod
    Then within 2m cluster "a" runs "web:1"
    And within 1m GitRepo "shop" counts 2 of 2 clusters as ready

  @catches:fleet/stale-details
  Scenario: Modified details go when their field leaves Git
    When I set spec.minReadySeconds of Deployment "web" in cluster "a" to 2
    Then within 1m GitRepo "shop" shows Modified with "Deployment default/web differs from Git in spec.minReadySeconds"
    When cluster "a" goes offline
    And I commit a change from "minReadySeconds: 1" to "replicas: 1" in "web/deployment.yaml"
    Then within 1m Cluster "a" shows WaitApplied
    And within 1m no level mentions "minReadySeconds"
    When cluster "a" comes back
    Then within 3m every level shows Ready

  @catches:fleet/stale-error
  Scenario: A failure that is reported after the correction is not shown
    Given the next 2 patches of status of BundleDeployment by "agent-a" are delayed by 15s
    When I commit a change from "preStop" to "preStart" in "web/deployment.yaml"
    Then within 10s Cluster "b" shows ErrApplied with "preStart"
    When I commit a change from "preStart" to "preStop" in "web/deployment.yaml"
    Then within 20s BundleDeployment "cluster-a/shop-web" satisfies "self.status.report.deploymentID != self.spec.deploymentID"
    And within 5s Cluster "a" shows WaitApplied
    And within 5s no level mentions "preStart"
    And within 1m every level shows Ready

  Scenario: An error that was cleared returns with the commit that caused it
    When I commit a change from "preStop" to "preStart" in "web/deployment.yaml"
    Then within 1m every level shows ErrApplied with "preStart"
    When cluster "a" goes offline
    And I commit a change from "preStart" to "preStop" in "web/deployment.yaml"
    Then within 1m no level mentions "preStart"
    When I commit a change from "preStop" to "preStart" in "web/deployment.yaml"
    Then within 1m Cluster "b" shows ErrApplied with "preStart"
    When cluster "a" comes back
    Then within 3m every level shows ErrApplied with "preStart"
