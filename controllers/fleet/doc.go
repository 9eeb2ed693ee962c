// Package fleet is the management side of a GitOps system for many clusters, modelled on Rancher Fleet.
//
// A GitRepo is polled and turned into Bundles. A Bundle is rolled out as one BundleDeployment for each target
// Cluster. An agent in each cluster (package agent) pulls its BundleDeployments, deploys them and reports back.
// The controller assesses each report (assess.go) and rolls the assessments up to the Bundle, GitRepo, Cluster and
// ClusterGroup (rollup.go).
//
// It is internal to Righting: its exports are no promise.
package fleet
