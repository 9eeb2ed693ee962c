package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) stepsCommand() *cobra.Command {
	var glue string
	c := &cobra.Command{
		Use: "steps [WORD]", Short: "List the vocabulary, with an example each",
		RunE: func(_ *cobra.Command, words []string) error {
			if err := a.vocabulary().Err(); err != nil {
				return err
			}
			if glue != "" {
				return writeGlue(glue, a.vocabulary())
			}
			word := strings.Join(words, " ")
			entries := a.vocabulary().Entries(word)
			if len(entries) == 0 {
				return fmt.Errorf("no step holds %q; try a shorter word, or none", word)
			}
			topic := ""
			for _, e := range entries {
				if e.Topic != topic {
					topic = e.Topic
					a.printf("%s\n\n", strings.ToUpper(topic))
				}
				a.printf("  %s\n", e.Pattern)
				if e.Doc != "" {
					a.printf("      %s\n", e.Doc)
				}
				a.printf("      e.g. %s\n\n", strings.ReplaceAll(e.Example, "\n", "\n           "))
			}
			return nil
		},
	}
	c.Flags().StringVar(&glue, "glue", "", "write a Go `file` from which editors complete the steps, such as features/glue.go")
	return c
}
