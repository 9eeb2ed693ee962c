// Package verdicts holds scenarios that are easy to judge wrongly, each tagged with how it must end.
package verdicts
