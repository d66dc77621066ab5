package rvm

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestAnOptionIsNoRuby(t *testing.T) {
	n := moduletest.New(t, Module())
	n.ExpectState("rvm.installed name: '--help'", "error: --help")
}
