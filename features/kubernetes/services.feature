@kubernetes
Feature: Services

  Background:
    Given a cluster
    When I apply "manifests/deployment.yaml"
    And I apply:
      """yaml
      {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}}
      """

  Scenario: An EndpointSlice follows the pods of its Service, and goes with it
    Then within 1m every EndpointSlice labelled "kubernetes.io/service-name=web" satisfies "self.endpoints != null && self.endpoints.filter(e, e.conditions.ready).size() == 2"
    And every EndpointSlice labelled "kubernetes.io/service-name=web" has ports[0].port 8080
    When I set spec.replicas of Deployment "web" to 1
    Then within 1m every EndpointSlice labelled "kubernetes.io/service-name=web" satisfies "self.endpoints.size() == 1"
    When I delete Service "web"
    Then within 1m the number of EndpointSlice labelled "kubernetes.io/service-name=web" is 0

  Scenario: Endpoints list the pods that are ready apart from the others
    Given pods with image "righting.test/app:broken" never become ready
    Then within 1m Endpoints "web" satisfies "self.subsets[0].addresses.size() == 2"
    When I set spec.template.spec.containers[0].image of Deployment "web" to righting.test/app:broken
    Then within 1m Endpoints "web" satisfies "self.subsets[0].addresses.size() == 2 && self.subsets[0].notReadyAddresses.size() == 1"
    When I delete Service "web"
    Then within 1m Endpoints "web" is gone
