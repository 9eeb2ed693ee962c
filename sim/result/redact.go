package result

// Redact passes all the text of a result that a scenario or a controller can shape through redact.
func (s *Scenario) Redact(redact func(string) string) {
	texts := []*string{&s.Name}
	for i := range s.Steps {
		texts = append(texts, &s.Steps[i].Text)
	}
	for i := range s.Faults {
		texts = append(texts, &s.Faults[i].Text, &s.Faults[i].Where)
	}
	for i := range s.Notes {
		texts = append(texts, &s.Notes[i])
	}
	if f := s.Failure; f != nil {
		texts = append(texts, &f.Message, &f.Wanted, &f.Found, &f.Stack, &f.Departure, &f.Replay)
		for i := range f.Objects {
			texts = append(texts, &f.Objects[i].Status)
		}
		for i := range f.Controllers {
			texts = append(texts, &f.Controllers[i].Detail)
		}
	}
	for _, text := range texts {
		*text = redact(*text)
	}
}
