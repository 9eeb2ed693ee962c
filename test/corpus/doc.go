// Package corpus holds only tests: of "righting explore" on operators that were written elsewhere.
package corpus
