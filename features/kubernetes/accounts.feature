@kubernetes
Feature: ServiceAccounts and quotas

  Background:
    Given a cluster

  Scenario: A pod can mount the cluster's root certificate
    When I apply:
      """yaml
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        volumes: [{name: ca, configMap: {name: kube-root-ca.crt}}]
        containers: [{name: app, image: "righting.test/app:1", volumeMounts: [{name: ca, mountPath: /ca}]}]
      """
    Then within 1m Pod "app" has condition Ready=True

  Scenario: No pod is made for a ServiceAccount that does not exist
    When I apply "manifests/deployment.yaml"
    And I set spec.template.spec.serviceAccountName of Deployment "web" to forgotten
    Then within 1m Deployment "web" has condition ReplicaFailure=True with reason "FailedCreate"

  Scenario: A token Secret is filled, and goes with its account
    When I apply:
      """yaml
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
      """
    And I apply:
      """yaml
      apiVersion: v1
      kind: Secret
      type: kubernetes.io/service-account-token
      metadata: {name: robot, annotations: {kubernetes.io/service-account.name: robot}}
      """
    Then within 30s Secret "robot" satisfies "has(self.data) && ['token', 'namespace', 'ca.crt'].all(key, key in self.data)"
    When I delete ServiceAccount "robot"
    Then within 30s Secret "robot" is gone

  Scenario: A quota counts what is used, and limits pods
    When I apply:
      """yaml
      {apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {pods: "1", limits.memory: 1Gi, count/deployments.apps: "5"}}}
      """
    Then within 30s ResourceQuota "small" has status.used.pods "0"
    When I apply "manifests/deployment.yaml"
    Then within 1m Deployment "web" has condition ReplicaFailure=True
    And ResourceQuota "small" matches:
      """yaml
      status: {used: {pods: "1", limits.memory: 64Mi, count/deployments.apps: "1"}}
      """
    When I delete Deployment "web"
    Then within 1m ResourceQuota "small" has status.used.pods "0"
