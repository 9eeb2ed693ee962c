// Package scenarios holds only tests: of the pods, datastores and hosts in memory, through the steps that use them.
package scenarios
