package file

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/value"
)

// contentsArgs give a file's text without a source.
type contentsArgs struct {
	Contents   value.Value `arg:"contents" doc:"The text, or a list of lines."`
	PillarKeys value.Value `arg:"contents_pillar" doc:"The pillar key that holds the text, or a list of keys."`
	GrainKeys  value.Value `arg:"contents_grains" doc:"The grain that holds the text, or a list of grains."`
	Newline    bool        `arg:"contents_newline" default:"true" doc:"End the text with a newline."`
	Delimiter  string      `arg:"contents_delimiter" default:":" doc:"What separates the levels of a pillar key or a grain."`
	AllowEmpty bool        `arg:"allow_empty" default:"true" doc:"Accept empty text."`
}

func (a contentsArgs) countContents() (given int) {
	for _, argument := range []value.Value{a.Contents, a.PillarKeys, a.GrainKeys} {
		if !value.IsNone(argument) {
			given++
		}
	}
	return given
}

// findContents returns the value that the arguments give or point to.
func (a contentsArgs) findContents(env *module.Env) (_ value.Value, err error) {
	contents, origin := a.Contents, "'contents'"
	switch {
	case !value.IsNone(a.PillarKeys):
		origin = "contents_pillar " + value.String(a.PillarKeys)
		contents, err = a.lookUp("Pillar", env.Pillar, a.PillarKeys)
	case !value.IsNone(a.GrainKeys):
		origin = "contents_grains " + value.String(a.GrainKeys)
		contents, err = a.lookUp("Grain", env.Grains, a.GrainKeys)
	}
	switch lines, isList := value.Sequence(contents); {
	case err != nil:
	case isList && len(lines) == 0:
		err = fmt.Errorf("%s is a list without a line. Give '' to make the file empty", origin)
	case !a.AllowEmpty && !value.Truth(contents):
		err = fmt.Errorf("%s value would result in empty contents. Set allow_empty to True to allow the managed file to be empty", origin)
	}
	return contents, err
}

func (a contentsArgs) textOf(contents value.Value) (text string, isBinary bool) {
	if data, ok := contents.(value.Bytes); ok && (!utf8.ValidString(string(data)) || !edit.IsText(string(data))) {
		return string(data), true
	}
	var lines []string
	for _, part := range chunksOf(contents) {
		lines = append(lines, edit.Lines(part)...)
	}
	text = edit.Join(lines)
	if !a.Newline {
		text = strings.TrimRight(text, "\n")
	}
	return text, false
}

func (a contentsArgs) lookUp(noun string, data *value.Dict, keys value.Value) (value.Value, error) {
	var found value.Value
	var texts []string
	for _, key := range value.Strings(keys) {
		if found = value.Traverse(data, key, a.Delimiter); found == nil {
			return nil, fmt.Errorf("%s %s does not exist", noun, key)
		}
		texts = append(texts, value.Text(found))
	}
	if _, several := value.Sequence(keys); several {
		return value.Str(strings.Join(texts, "\n")), nil
	}
	return found, nil
}

// chunksOf reads text that may be one value or a list of them.
func chunksOf(text value.Value) []string {
	items, isList := value.Sequence(text)
	if !isList {
		return []string{value.Text(text)}
	}
	chunks := make([]string, len(items))
	for i, item := range items {
		chunks[i] = value.String(item)
	}
	return chunks
}
