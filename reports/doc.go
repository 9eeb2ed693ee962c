// Package reports turns results and traces into what people and CI systems read: the console's
// lines, and a folder that holds JSON, JUnit, Cucumber JSON, Markdown and one HTML page.
//
// It judges nothing, and trusts nothing: every name, message and log line stays text.
//
// It is internal to Righting: its exports are no promise.
package reports
