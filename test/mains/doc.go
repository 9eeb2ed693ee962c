// Package mains holds only tests: of controllers on controller-runtime and client-go, built as a plain program and run
// in virtual time. They have the build tag "mains", since the first build compiles those libraries a second time.
package mains
