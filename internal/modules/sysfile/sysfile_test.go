package sysfile

import "testing"

func TestAnEditKeepsHowTheFileWasSaved(t *testing.T) {
	file := Parse("", "\ufeff# A=0\r\nA='1'\r\nB=\xe9\r\nA=2")
	if text, _ := file.Variable("A"); text != "2" || file.Changed() {
		t.Errorf("A is %q, and changed is %v", text, file.Changed())
	}
	file.SetVariable("A", "3")
	if file.Text() != "\ufeff# A=0\r\nA=3\r\nB=\xe9\r\n" {
		t.Errorf("got %q", file.Text())
	}
}
