package upgrader

// Defects switches on known bugs. The zero value is the correct controller.
type Defects struct {
	// DeletedTaskReruns makes a task the only record of itself, so one that is deleted is taken as never made.
	DeletedTaskReruns bool
	// UnsupportedSucceeds answers an unsupported version with an empty plan.
	UnsupportedSucceeds bool
	// UnsupportedPanics answers an unsupported version with neither a plan nor an error.
	UnsupportedPanics bool
	// PlanErrorSwallowed answers a failed look-up with an empty plan.
	PlanErrorSwallowed bool
	// ReplanDrift plans afresh at each reconcile, from versions that the Operation itself is changing.
	ReplanDrift bool
}
