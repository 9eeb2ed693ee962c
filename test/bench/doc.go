// Package bench holds only benchmarks: those of "make bench" that need no operator from elsewhere.
package bench
