@fleet
Feature: Clusters follow Git, and keep what they have when Git cannot be read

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
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - {name: web, image: web:1}
      """
    And I commit "web/settings.yaml" to Git:
      """
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: settings}
      data: {currency: EUR}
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
    And Fleet manages the cluster "a" labelled "env=prod"
    And within 2m every level shows Ready

  Scenario: A manifest that leaves Git leaves the cluster, even if the agent dies on the way
    Given ConfigMap "settings" in cluster "a" exists
    And "agent-a" is killed before its next delete of ConfigMap "settings" in cluster "a"
    When I commit the removal of "web/settings.yaml"
    Then within 1m ConfigMap "settings" in cluster "a" is gone
    And within 1m every level shows Ready

  Scenario: A deleted object is shown, and is put back once drift is to be corrected
    When I delete ConfigMap "settings" in cluster "a"
    Then within 1m every level shows NotReady with "ConfigMap default/settings is missing"
    When I set spec.correctDrift of GitRepo "shop" to true
    Then within 1m every level shows Ready
    When I set data.currency of ConfigMap "settings" in cluster "a" to USD
    Then within 1m ConfigMap "settings" in cluster "a" has data.currency "EUR"

  Scenario: A target can name its cluster, and a repository its namespace
    When I set spec.defaultNamespace of GitRepo "shop" to kube-public
    Then within 1m ConfigMap "kube-public/settings" in cluster "a" exists
    When I set spec.targets of GitRepo "shop" to [{clusterName: b}]
    Then within 1m ConfigMap "kube-public/settings" in cluster "a" is gone

  Scenario: A value that the API server respells is not drift
    When I commit a change from "image: web:1" to "image: web:2, resources: {requests: {cpu: '0.01'}}" in "web/deployment.yaml"
    Then within 1m cluster "a" runs "web:2"
    And within 1m every level shows Ready

  Scenario: An outage of the Git server is shown, and removes nothing
    When service "git" goes offline
    Then within 1m GitRepo "shop" shows GitError with "reading http://git/apps.git"
    When I commit a change from "web:1" to "web:2" in "web/deployment.yaml"
    Then for 5s cluster "a" runs "web:1"
    When service "git" comes back
    Then within 1m cluster "a" runs "web:2"
    And within 1m every level shows Ready

  Scenario: A misspelt path is shown, and removes nothing
    When I set spec.paths of GitRepo "shop" to [wbe]
    Then within 1m GitRepo "shop" shows GitError with "has no manifests in"
    And for 5s cluster "a" runs "web:1"

  Scenario: A GitRepo that is deleted while the agent is down is cleaned up when it starts
    Given "agent-a" is stopped
    When I delete GitRepo "shop"
    And within 1m BundleDeployment "cluster-a/shop-web" is gone
    And "agent-a" is started
    Then within 1m Deployment "web" in cluster "a" is gone
    And within 1m ConfigMap "settings" in cluster "a" is gone
    And within 1m ConfigMap "kube-system/fleet-release-shop-web" in cluster "a" is gone
