// Package differential tests the stand-ins against Kubernetes' own controllers. Each plays the same seeded actions on a
// simulated API server, on a virtual clock, and must leave the same objects. It needs the build tag upstream.
package differential
