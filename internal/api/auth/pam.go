package auth

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	"github.com/brine-cm/brine/internal/config"
)

// pamHelper reaches libpam through Python's ctypes, which keeps the binary static.
//
//go:embed pam.py
var pamHelper string

func checkPAM(ctx context.Context, cfg *config.Config, username, password string) (account, error) {
	python := cmp.Or(cfg.Text("auth.pam.python"), cfg.Text("python_executable"), "python3")
	helper := exec.CommandContext(ctx, python, "-I", "-c", pamHelper)
	var complaint bytes.Buffer
	helper.Stdin = strings.NewReader(strings.Join([]string{cmp.Or(cfg.Text("auth.pam.service"), "login"), username, password}, "\x00"))
	helper.Stderr = &complaint
	output, err := helper.Output()
	var answer struct {
		account
		Refusal string `json:"refusal"`
	}
	if err == nil {
		err = json.Unmarshal(output, &answer)
	}
	switch {
	case err != nil:
		lines := strings.Split(strings.TrimSpace(complaint.String()), "\n")
		return account{}, fmt.Errorf("ask PAM through %s (auth.pam.python): %w: %s", python, err, lines[len(lines)-1])
	case answer.Refusal != "":
		return account{}, fmt.Errorf("%w: %s", errWrongPassword, answer.Refusal)
	}
	return answer.account, nil
}
