package autopilot

// Defects switches on known bugs. The zero value is the correct controller.
type Defects struct {
	// PlanEditIgnored gives each Plan one attempt, at its creation, so a correction is stored and never read.
	PlanEditIgnored bool
	// StaleSignalAdopted takes any signal with the Plan's spec.id for its own, whichever attempt sent it.
	StaleSignalAdopted bool
	// ResignalOnResourceVersion begins an attempt whenever the resourceVersion changes, as each status write does.
	ResignalOnResourceVersion bool
}
