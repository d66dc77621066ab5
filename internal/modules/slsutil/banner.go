package slsutil

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/module"
)

// The default wording is Salt's, because it stands in managed files that must not change.
type bannerArgs struct {
	Width      int     `arg:"width" default:"72" doc:"The banner's width."`
	Comment    string  `arg:"commentchar" default:"#" doc:"What starts a comment."`
	Border     string  `arg:"borderchar" default:"#" doc:"The character of the top and bottom lines."`
	BlockStart *string `arg:"blockstart" doc:"A line before the banner, such as /*."`
	BlockEnd   *string `arg:"blockend" doc:"A line after the banner."`
	Title      string  `arg:"title" default:"THIS FILE IS MANAGED BY SALT - DO NOT EDIT" doc:"The centred heading."`
	Text       string  `arg:"text" default:"The contents of this file are managed by Salt. Any changes to this file may be overwritten automatically and without warning." doc:"The paragraph under it."`
	Newline    bool    `arg:"newline" doc:"End with a line break."`
}

func banner(_ context.Context, _ *module.Env, a bannerArgs) (string, error) {
	const maxWidth = 10_000
	length := utf8.RuneCountInString
	left := strings.TrimRightFunc(a.Comment, pytext.IsSpace)
	right := strings.TrimFunc(a.Comment, pytext.IsSpace)
	room := a.Width - length(left) - length(right) - 2
	if a.Width < 0 || a.Width > maxWidth || room <= 0 {
		return "", fmt.Errorf("a width of %d leaves no room for text, or is over the limit of %d", a.Width, maxWidth)
	}
	border := a.Comment + strings.Repeat(a.Border[:pytext.Offset(a.Border, 1)], room+2) + right
	spacer := a.Comment + strings.Repeat(" ", max(0, a.Width-2*length(a.Comment))) + a.Comment
	var lines []string
	if a.BlockStart != nil {
		lines = append(lines, *a.BlockStart)
	}
	lines = append(lines, border, spacer)
	for _, line := range wrap(a.Title, room) {
		lines = append(lines, left+" "+pytext.Center(line, room, " ")+" "+right)
	}
	lines = append(lines, spacer)
	for _, line := range wrap(a.Text, room) {
		lines = append(lines, left+" "+line+strings.Repeat(" ", room-length(line)+1)+right)
	}
	lines = append(lines, border)
	if a.BlockEnd != nil {
		lines = append(lines, *a.BlockEnd)
	}
	if a.Newline {
		lines = append(lines, "")
	}
	return strings.Join(lines, "\n"), nil
}

func wrap(paragraph string, width int) []string {
	oneLine := strings.NewReplacer("\n", " ", "\r", " ", "\v", " ", "\f", " ").Replace(pytext.ExpandTabs(paragraph, 8))
	return pytext.Wrapper{Width: width, BreakLongWords: true, BreakOnHyphens: true}.Wrap(oneLine)
}
