@chaos
Feature: Backup, on its happy path

  Background:
    Given a cluster
    And "../../config/crd/cleanup-job.yaml" is installed
    And the controller "cleanup-job" is running

  Scenario: A Backup is made
    When I apply "../../config/samples/cleanup-job.yaml"
    Then within 2m Backup "sample" has condition Ready=True

  Scenario: A Backup is made and removed
    When I apply "../../config/samples/cleanup-job.yaml"
    Then within 2m Backup "sample" has condition Ready=True
    When I delete Backup "sample"
    Then within 2m Backup "sample" is gone
