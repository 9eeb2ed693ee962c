// Package search holds the search, and the checks that it adds, to small controllers that are right or wrong in one way.
package search
