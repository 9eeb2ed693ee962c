Feature: kustomize-controller recovers

  # Found by chaos, from "Kustomization". It fails the check no-hang until the bug is fixed.
  @seed:1
  Scenario: Kustomization (hang)
    Given deadlines start 20m after the last fault stops
    And a cluster
    And "github.com/fluxcd/source-controller@v1.9.6/config/crd" is installed
    And "github.com/fluxcd/kustomize-controller@v1.9.6/config/default" is installed
    And a service "source" that answers:
      """
      - path: /shop.tar.gz
        body: !!binary H4sIAAAAAAACA+3UsQ6CMBDG8c48RZ9AISAkrM6u7keopBEKQTAxxne3spiwOGGI/n/LXdrhlvuuqEezbaTb3KSp1TJCL02SqXrz6j/Td/96j8I4zpQO1ReMl0F6P179J+ns0fQX27pcX6PgbF2Z633rTrY6SBc0ZpBSBsn13Uljcl34fXkECj+i6o1xCx+Az/nP5vnfRRH5X2P+p33hAAAAAAAAAAAAAAAAAKzGE2G5gykAKAAA
      """
    And I apply:
      """
      {apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: shop}, spec: {interval: 1m, url: "https://git.invalid/shop"}}
      """
    And I set status.artifact of GitRepository "shop" to {url: "http://source/shop.tar.gz", path: shop.tar.gz, revision: "main@sha1:0", lastUpdateTime: "2000-01-01T00:00:00Z", digest: "sha256:d1928c5d79ed09b1ff64fc90c76a9b54e506f7d5344f8aff334e465050406f5d"}
    And the controller "kustomize-controller" is running
    When the next get of "/shop.tar.gz" on service "source" by "kustomize-controller" hangs
    And I apply "../../testdata/flux.yaml"
    Then within 2m Kustomization "shop" has condition Ready=True
    And it recovers, and stays recovered for 5m
