package render

import (
	"fmt"
	"time"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/render/filters"
	"github.com/brine-cm/brine/internal/value"
)

// tags returns the tags that Salt adds to Jinja.
func tags() map[string]syntax.TagParser {
	parsers := map[string]syntax.TagParser{"profile": profileTag}
	for _, format := range []string{"yaml", "json", "text"} {
		parsers["import_"+format] = importTag("load_" + format)
		parsers["load_"+format] = loadTag("load_" + format)
	}
	return parsers
}

// importTag reads {% import_yaml FILE as NAME %}: an import whose module then goes through a filter.
func importTag(filter string) syntax.TagParser {
	return func(p *syntax.Parser, tag syntax.Range) []syntax.Stmt {
		imported := p.Import(tag)
		name := &syntax.Name{Range: imported.Range, Name: imported.Target}
		loaded := &syntax.Filter{Range: imported.Range, Input: name, Name: filter}
		return []syntax.Stmt{imported, &syntax.Assign{Range: imported.Range, Target: name, Value: loaded}}
	}
}

// loadTag reads {% load_yaml as NAME %}TEXT{% endload %}.
func loadTag(filter string) syntax.TagParser {
	return func(p *syntax.Parser, tag syntax.Range) []syntax.Stmt {
		p.Expect("as")
		capture := &syntax.Capture{Range: tag, Target: p.Target(), Filter: &syntax.Filter{Range: tag, Name: filter}}
		capture.Body, _ = p.Body(tag, "endload")
		return []syntax.Stmt{capture}
	}
}

// profileTag reads {% profile as LABEL %}BODY{% endprofile %}, which logs how long its body takes.
func profileTag(p *syntax.Parser, tag syntax.Range) []syntax.Stmt {
	p.Expect("as")
	start := &syntax.Call{
		Range: tag,
		Func:  &syntax.Const{Range: tag, Value: object.Define("profile(label)", startTimer)},
		Args:  syntax.Args{Positional: []syntax.Expr{p.Expression()}},
	}
	body, _ := p.Body(tag, "endprofile")
	stop := &syntax.Name{Range: tag, Name: fmt.Sprintf("_profile %d", tag.Start)}
	stmts := append([]syntax.Stmt{&syntax.Assign{Range: tag, Target: stop, Value: start}}, body...)
	return append(stmts, &syntax.Do{Range: tag, Value: &syntax.Call{Range: tag, Func: stop}})
}

// startTimer returns the function that stops the timer.
func startTimer(c *object.Call) value.Value {
	label, started := c.Text(0), time.Now()
	return object.Define("endprofile()", func(c *object.Call) value.Value {
		message := fmt.Sprintf("Time (in seconds) to render profile block '%s': %.6f", label, time.Since(started).Seconds())
		filters.Env(c).Log.Info(message)
		return value.None
	})
}
