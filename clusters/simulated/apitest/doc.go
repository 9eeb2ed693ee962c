// Package apitest tests the sim backend's API server over HTTP, with and without Kubernetes' own rules. It is apart
// from package simulated because "go mod tidy" fetches what the tests of an imported package import.
package apitest
