// Package lockstep holds only tests: of Go programs that run unmodified in virtual time.
package lockstep
