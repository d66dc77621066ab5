package jinja

import (
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// scope is a region with variables of its own: a function, the body of a loop,
// a "with" or a captured block. An "if" is not one.
type scope struct {
	outer     *scope
	function  *function
	variables map[string]variable
	read      map[string]bool // names read here, not counting inner scopes
	assigned  [2]int          // the slots that are not parameters, to clear on entry

	topLevel bool // assignments here are exported
	muted    bool // text written here is dropped once the template extends another
	inLoop   bool // break and continue are allowed
}

type variable struct {
	slot int
	// inherits makes the name mean what it means further out, until it is
	// assigned. Jinja withholds that where a scope starts by assigning a name that
	// no enclosing scope mentions.
	inherits bool
}

// innerScope returns a scope in the same function as s.
func (s *scope) innerScope() *scope {
	inner := newScope(s, s.function)
	inner.muted, inner.inLoop = s.muted, s.inLoop
	return inner
}

// functionScope returns the outermost scope of a function that is defined in s.
func (s *scope) functionScope() *scope {
	s.function.enclosing = true
	return newScope(s, &function{})
}

func newScope(outer *scope, fn *function) *scope {
	return &scope{outer: outer, function: fn, variables: map[string]variable{}, read: map[string]bool{}}
}

// declare gives name a slot in s, unless it has one.
func (s *scope) declare(name string, inherits bool) int {
	if _, known := s.variables[name]; !known {
		s.variables[name] = variable{s.function.slots, inherits}
		s.function.slots++
	}
	return s.variables[name].slot
}

// declareTarget makes parameters of the names in the target of a loop or a "with".
func (s *scope) declareTarget(target syntax.Expr) {
	eachName(target, func(name string) { s.declare(name, false) })
}

func eachName(expr syntax.Expr, visit func(name string)) {
	syntax.Walk(expr, func(node syntax.Node) bool {
		if name, ok := node.(*syntax.Name); ok {
			visit(name.Name)
		}
		return true
	})
}

// mentions reports whether body uses name anywhere outside its blocks.
func mentions(body []syntax.Stmt, name string) (found bool) {
	syntax.WalkAll(body, func(node syntax.Node) bool {
		used, isName := node.(*syntax.Name)
		_, isBlock := node.(*syntax.Block)
		found = found || isName && used.Name == name
		return !found && !isBlock
	})
	return found
}

// usesSpecial is mentions for a name such as "self", which most templates do not even spell.
func (c *compiler) usesSpecial(body []syntax.Stmt, name string) bool {
	isSpelled, known := c.spelled[name]
	if !known {
		isSpelled = strings.Contains(c.source.Text, name)
		c.spelled[name] = isSpelled
	}
	return isSpelled && mentions(body, name)
}

// survey declares the variables that body assigns.
func (s *scope) survey(body []syntax.Stmt) {
	s.assigned[0] = s.function.slots
	s.surveyBranch(body, false)
	s.assigned[1] = s.function.slots
}

func (s *scope) surveyBranch(body []syntax.Stmt, conditional bool) {
	for _, stmt := range body {
		if branch, ok := stmt.(*syntax.If); ok {
			for i, test := range branch.Tests {
				s.noteReads(test)
				s.surveyBranch(branch.Bodies[i], true)
			}
			s.surveyBranch(branch.Else, true)
			continue
		}
		s.noteReads(evaluatedInPlace(stmt)...)
		for _, name := range assignedBy(stmt) {
			s.declare(name, conditional || s.isMentioned(name))
		}
	}
}

func (s *scope) noteReads(exprs ...syntax.Expr) {
	for _, expr := range exprs {
		eachName(expr, func(name string) { s.read[name] = true })
	}
}

func (s *scope) isMentioned(name string) bool {
	for ; s != nil; s = s.outer {
		if _, declared := s.variables[name]; declared || s.read[name] {
			return true
		}
	}
	return false
}

// evaluatedInPlace returns the expressions of stmt that belong to the scope in which it stands.
func evaluatedInPlace(stmt syntax.Stmt) []syntax.Expr {
	switch n := stmt.(type) {
	case *syntax.Print:
		return []syntax.Expr{n.Value}
	case *syntax.Do:
		return []syntax.Expr{n.Value}
	case *syntax.Assign:
		return []syntax.Expr{n.Value}
	case *syntax.For:
		return []syntax.Expr{n.Items}
	case *syntax.With:
		return n.Values
	case *syntax.CallBlock:
		return []syntax.Expr{n.Call}
	case *syntax.Extends:
		return []syntax.Expr{n.Template}
	case *syntax.Include:
		return []syntax.Expr{n.Template}
	case *syntax.Import:
		return []syntax.Expr{n.Template}
	}
	return nil
}

func assignedBy(stmt syntax.Stmt) (names []string) {
	switch n := stmt.(type) {
	case *syntax.Assign:
		return targetNames(n.Target)
	case *syntax.Capture:
		return targetNames(n.Target)
	case *syntax.Macro:
		return []string{n.Name}
	case *syntax.Import:
		if n.Target != "" {
			return []string{n.Target}
		}
		for _, alias := range n.Names {
			names = append(names, alias.As)
		}
	}
	return names
}

func targetNames(target syntax.Expr) (names []string) {
	switch n := target.(type) {
	case *syntax.Name:
		return []string{n.Name}
	case *syntax.Tuple:
		for _, item := range n.Items {
			names = append(names, targetNames(item)...)
		}
	}
	return names
}

// address locates a slot, in the frame that lies hops functions further out.
type address struct{ hops, slot int }

// binding is where a name may be found from one place in a template.
type binding struct {
	name       string
	candidates []address // innermost first
	byName     bool      // if none of them is assigned, the template's context is asked
}

func (s *scope) resolve(name string) *binding {
	b := &binding{name: name, byName: true}
	for hops := 0; s != nil && b.byName; s = s.outer {
		if declared, ok := s.variables[name]; ok {
			b.candidates = append(b.candidates, address{hops, declared.slot})
			b.byName = declared.inherits
		}
		if s.outer != nil && s.outer.function != s.function {
			hops++
		}
	}
	return b
}

// ownSlot returns the slot that is asked first for name, if that is in the running function's frame.
func (s *scope) ownSlot(name string) int {
	for own := s.function; s != nil && s.function == own; s = s.outer {
		if declared, ok := s.variables[name]; ok {
			return declared.slot
		}
	}
	return noSlot
}

// local returns the value in the innermost assigned slot, or nil.
func (b *binding) local(f *frame) value.Value {
	for _, at := range b.candidates {
		holder := f
		for range at.hops {
			holder = holder.outer
		}
		if found := holder.slots[at.slot]; found != nil {
			return found
		}
	}
	return nil
}

// visibleNames lists the variables of s and of the scopes around it.
func (s *scope) visibleNames() []string {
	var visible []string
	for ; s != nil; s = s.outer {
		visible = slices.AppendSeq(visible, maps.Keys(s.variables))
	}
	slices.Sort(visible)
	return slices.Compact(visible)
}

func (c *compiler) name(n *syntax.Name) expression {
	variable := c.operand(n)
	if variable.slot == noSlot {
		return variable.evaluate
	}
	return variable.value
}

// lookup compiles the search for a name in every place where it may be.
func (c *compiler) lookup(n *syntax.Name) expression {
	where, at, b := c.scope, c.site(n), c.scope.resolve(n.Name)
	if b.byName || b.candidates[len(b.candidates)-1].hops > 0 {
		c.scope.function.impure = true
	}
	return func(f *frame) (value.Value, error) {
		found := b.local(f)
		if found == nil && b.byName {
			found = f.names.lookup(b.name)
		}
		if found != nil {
			return found, nil
		}
		context := f.names
		known := func() []string {
			all := append(where.visibleNames(), object.KeyNames(context.flatten())...)
			return slices.DeleteFunc(all, func(name string) bool { return name == b.name })
		}
		return &object.Undefined{Strict: f.Strict, Key: value.Str(b.name), Known: known, Origin: f.place(at)}, nil
	}
}

// snapshot compiles the capture of every variable that is visible here, for
// another template or a scoped block to see. What the top level assigned is
// in the context already, and is copied only if the other code may run later.
func (c *compiler) snapshot(outlives bool) func(*frame) *names {
	c.scope.function.impure = true
	var bindings []*binding
	for s := c.scope; s != nil && !s.topLevel; s = s.outer {
		for _, name := range slices.Sorted(maps.Keys(s.variables)) {
			bindings = append(bindings, c.scope.resolve(name))
		}
	}
	return func(f *frame) *names {
		visible := &layer{value.NewDict(), &f.names.layer}
		if outlives {
			visible = &layer{f.names.variables.Copy(), f.names.under}
		}
		for _, b := range bindings {
			if found := b.local(f); found != nil {
				visible.variables.Set(b.name, found)
			}
		}
		return newNames(visible)
	}
}
