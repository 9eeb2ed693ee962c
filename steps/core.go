package steps

// topic is a part of the core vocabulary.
type topic struct {
	title       string
	definitions func() []definition
}

// coreTopics is the core vocabulary, in the order of the manual. Of two core steps that fit a line, the first wins.
func coreTopics() []topic {
	return []topic{
		{"Clusters and services", clusterSteps},
		{"Controllers", controllerSteps},
		{"What the user does", userSteps},
		{"Faults in requests", requestFaultSteps},
		{"Faults in processes", processFaultSteps},
		{"Faults in watches", watchFaultSteps},
		{"Outages", outageSteps},
		{"The fate of pods", podSteps},
		{"Datastores", datastoreSteps},
		{"Hosts", hostSteps},
		{"Recovery and its checks", recoverySteps},
		{"Time frames", frameSteps},
		{"Statements", statements},
		{"Predicates", predicates},
	}
}
