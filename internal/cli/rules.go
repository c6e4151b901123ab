package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/cli/catalog"
	"github.com/namesake/namesake/internal/report"
)

func newRulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rules [RULE]",
		Short:   "What does this rule mean?",
		Long:    "Rules lists the rules of all commands, or explains one with an example.",
		Example: "  namesake rules\n  namesake rules name-conflict",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
			for _, rule := range catalog.All() {
				if len(args) == 0 {
					ids = append(ids, cobra.CompletionWithDesc(rule.ID, rule.Summary))
				}
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
	}
	format := cmd.Flags().String("format", string(report.Text), "print in this `FORMAT`: text, json or markdown")
	completeWords(cmd, "format", string(report.Text), string(report.JSON), string(report.Markdown))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		entries := catalog.All()
		text, markdown := catalog.List, catalog.Markdown
		if len(args) == 1 {
			entry, err := catalog.Lookup(args[0])
			if err != nil {
				return err
			}
			entries, text, markdown = []catalog.Entry{entry}, entry.Text, entry.Markdown
		}
		var err error
		switch out := cmd.OutOrStdout(); report.Format(*format) {
		case report.Text:
			_, err = io.WriteString(out, text())
		case report.Markdown:
			_, err = io.WriteString(out, markdown())
		case report.JSON:
			encoder := json.NewEncoder(out)
			encoder.SetIndent("", "  ")
			err = encoder.Encode(map[string][]catalog.Entry{"rules": entries})
		default:
			err = fmt.Errorf("unknown format %q: use one of text, json, markdown", *format)
		}
		return err
	}
	return cmd
}
