Feature: Flow, by one who knows the bug
  After https://github.com/konpyutaika/nifikop/issues/49

  Scenario: Kill after the update of the ConfigMap, before the status says that a restart is due
    Given a cluster
    And "../../config/crd/lost-restart.yaml" is installed
    And the controller "lost-restart" is running
    When I apply "../../config/samples/lost-restart.yaml"
    Then within 2m Flow "sample" has condition Ready=True
    # No step remembers a UID, so a label marks the pod that must be replaced.
    When I set metadata.labels.survivor of Pod "sample" to "marked"
    And "lost-restart" is killed after its next update of ConfigMap "sample"
    And I set spec.banner of Flow "sample" to "goodbye"
    Then within 10m the number of Pod labelled "survivor" is 0
    And within 2m Flow "sample" has condition Ready=True
