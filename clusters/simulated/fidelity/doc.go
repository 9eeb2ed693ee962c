// Package fidelity holds only tests, behind the build tag envtest. They play the same seeded operations on the sim
// backend and on a real kube-apiserver, and compare the transcripts. docs/fidelity.md lists what they overlook.
package fidelity
