// Package doctor is the command brine doctor.
package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/doctor"
)

const summary = "Check the settings, permissions, keys, clock and link to the master, and say how to mend each."

// Command returns the command.
func Command() cli.Command { return cli.Command{Name: "doctor", Summary: summary, Run: run} }

func run(ctx context.Context, in cli.Invocation) error {
	f := cli.NewFlags(in, "[options] [minion|master]", summary+"\nThe exit status is 1 if a check failed.")
	dir := f.StringP("config-dir", "c", "", "Read the configuration from this `DIR` (default "+config.DefaultDir+").")
	format := f.String("out", "text", "Print in this `FORMAT`: text or json.")
	seconds := f.UintP("timeout", "t", 10, "Wait this many `SECONDS` for each master.")
	strict := f.Bool("strict", false, "Exit with 1 for a warning too.")
	if done, err := f.Read(); done {
		return err
	}
	write := map[string]func(io.Writer, []doctor.Finding) error{"text": writeText, "json": writeJSON}[*format]
	roles := doctor.RolesIn(*dir)
	switch role := doctor.Role(f.Arg(0)); {
	case write == nil:
		return in.UsageError(errors.New("--out must be text or json"))
	case f.NArg() == 1 && (role == doctor.Minion || role == doctor.Master):
		roles = []doctor.Role{role}
	case f.NArg() > 0:
		return in.UsageError(errors.New("name either minion or master"))
	}
	var findings []doctor.Finding
	for _, role := range roles {
		findings = append(findings, doctor.Examine(ctx, role, *dir, time.Duration(*seconds)*time.Second)...)
	}
	if err := write(in.Stdout, findings); err != nil {
		return err
	}
	if slices.ContainsFunc(findings, func(f doctor.Finding) bool {
		return f.Status == doctor.Failed || (*strict && f.Status == doctor.Warning)
	}) {
		return cli.Exit(cli.ExitFailure)
	}
	return nil
}

func writeJSON(out io.Writer, findings []doctor.Finding) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "    ")
	return encoder.Encode(findings)
}

func writeText(out io.Writer, findings []doctor.Finding) error {
	const row = "  %-8s %-12s %s\n"
	var text strings.Builder
	for i, finding := range findings {
		if i == 0 || finding.Role != findings[i-1].Role {
			fmt.Fprintf(&text, "%s:\n", finding.Role)
		}
		status, check := finding.Status, finding.Check
		for line := range strings.Lines(finding.Message + "\n" + finding.Mend) {
			fmt.Fprintf(&text, row, status, check, strings.TrimSuffix(line, "\n"))
			status, check = "", ""
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}
