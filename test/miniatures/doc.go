// Package miniatures holds the search to eight reported controller bugs, each in a buggy and a correct form. They share
// a mechanism with the reports, and no code.
//
// A scenario in testdata/features/known links to the report, fails on the buggy form and passes on the correct one.
// Those in testdata/features/happy are all that the sweep is told in test/recall.
package miniatures
