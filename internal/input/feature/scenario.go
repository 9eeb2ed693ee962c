// Package feature reads Gherkin files into flat scenarios, selects among them, and writes them back.
//
// It is internal to Righting: its exports are no promise.
package feature

// Scenario is one runnable scenario: backgrounds are folded in, and an outline has one for each example row.
// It is plain data, and crosses to worker processes as JSON.
type Scenario struct {
	// File is the path as the user gave it or, if Bundled, the path among the embedded features.
	File    string
	Bundled bool
	// Line is that of the scenario or, for an outline, of the example row.
	Line    int
	Feature string
	Name    string
	// Tags are the feature's, the rule's, the scenario's and the examples', each with its "@".
	Tags  []string
	Steps []Step
}

// Step is one step.
type Step struct {
	// Keyword is Given, When or Then, in English: And, But and * take the one before them.
	Keyword string
	// Text has single spaces and straight quotes.
	Text string
	// Line is 0 for a step that no file holds.
	Line      int
	DocString *DocString `json:",omitempty"`
	Table     [][]string `json:",omitempty"`
}

// DocString is a step's block of text.
type DocString struct {
	Content string
	// Line is that of the content's first line.
	Line int
}
