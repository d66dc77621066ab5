//go:build !linux

package minion

func unmapProgram() {}
