package jinja

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// loopCode is a compiled "for".
type loopCode struct {
	at         *site
	filter     *loopFilter // nil without an "if" clause
	bind       assignment
	pair       *pairSlots // what bind assigns, if that is two names
	body       statement
	otherwise  statement
	loopSlot   int  // of the variable "loop", if the body can see it
	counts     bool // all that matters of the items is how many they are
	invariants invariants
	recursive  *function // nil unless the loop is recursive
}

func (c *compiler) forTag(n *syntax.For) statement {
	code := &loopCode{at: c.site(n.Items), loopSlot: noSlot}
	items := c.loopItems(n.Items)
	if n.Recursive {
		inner := c.scope.functionScope()
		inner.muted = c.scope.muted
		defer c.enter(inner)()
		code.recursive = c.scope.function
		code.recursive.enclosing = true
		code.recursive.slots = 2 // the items and the depth
		code.recursive.body = func(f *frame) error {
			depth, _ := value.AsInt(f.slots[1])
			return code.run(f, f.slots[0], depth)
		}
	}
	stopWatching := c.watchInvariants(&code.invariants)
	if n.Filter != nil {
		code.filter = c.loopFilter(n)
	}
	c.loopBody(n, code)
	stopWatching()
	code.counts = code.loopSlot == noSlot && onlyCounts(n)
	code.otherwise = c.innerBody(n.Else)
	return evaluateThen(items, func(f *frame, items value.Value) error {
		if code.recursive != nil {
			return code.recurse(f, items, 0)
		}
		return code.run(f, items, 0)
	})
}

// loopFilter is a compiled "if" clause. It has variables of its own, because it
// may look at later items while the body is running.
type loopFilter struct {
	bind assignment
	pair *pairSlots
	test condition
}

func (c *compiler) loopFilter(n *syntax.For) *loopFilter {
	defer c.enter(c.scope.innerScope())()
	c.scope.declareTarget(n.Target)
	return &loopFilter{c.target(n.Target), c.scope.pairOf(n.Target), c.condition(n.Filter)}
}

func (l *loopFilter) accepts(f *frame, item value.Value) (bool, error) {
	if err := l.bind(f, item); err != nil {
		return false, err
	}
	return l.test(f)
}

func (c *compiler) loopBody(n *syntax.For, code *loopCode) {
	defer c.enter(c.scope.innerScope())()
	c.scope.inLoop = true
	c.scope.declareTarget(n.Target)
	if _, taken := c.scope.variables["loop"]; taken {
		c.fail(c.place(n.Target).errorf("a loop's item cannot be named 'loop'"))
	}
	isScopedBlock := func(block *syntax.Block) bool { return block.Scoped }
	if n.Recursive || c.usesSpecial(n.Body, "loop") || holds(n.Body, isScopedBlock) {
		code.loopSlot = c.scope.declare("loop", false)
		// The variable can be kept, and then runs the "if" clause in this frame.
		c.scope.function.enclosing = c.scope.function.enclosing || n.Filter != nil
	}
	code.bind = c.target(n.Target)
	code.pair = c.scope.pairOf(n.Target)
	code.body = c.scopeBody(n.Body)
}

// holds reports whether a node of type N that satisfies wanted is anywhere in body.
func holds[N syntax.Node](body []syntax.Stmt, wanted func(N) bool) (found bool) {
	syntax.WalkAll(body, func(node syntax.Node) bool {
		candidate, ok := node.(N)
		found = found || ok && wanted(candidate)
		_, isStatement := node.(syntax.Stmt)
		return isStatement && !found
	})
	return found
}

// recurse runs a recursive loop in a new frame inside outer.
func (code *loopCode) recurse(outer *frame, items value.Value, depth int) error {
	f := outer.newFrame(code.recursive, outer, outer.names, outer.file)
	f.slots[0], f.slots[1], f.parent = items, value.Int(depth), outer.parent
	return f.runFunction(code.recursive, f)
}

func (code *loopCode) run(f *frame, items value.Value, depth int) error {
	code.invariants.forget(f)
	if entries, ok := object.AsEntries(items); ok && code.pair != nil && code.loopSlot == noSlot {
		return code.runEntries(f, entries)
	}
	if numbers, ok := items.(object.Range); ok && code.counts {
		return code.runTimes(f, numbers.Len())
	}
	source, err := object.Iterate(items)
	if err != nil {
		return f.place(code.at).blame(err)
	}
	if code.loopSlot == noSlot {
		return code.repeat(f, func() (value.Value, error) { return code.nextAccepted(f, &source) })
	}
	state := &loopState{code: code, frame: f, source: source, index: -1, depth: depth}
	return code.repeat(f, func() (value.Value, error) {
		f.slots[code.loopSlot] = state
		return state.advance()
	})
}

// onlyCounts reports whether n is like "for _ in range(3)", with a variable that nothing can read.
func onlyCounts(n *syntax.For) bool {
	target, isName := n.Target.(*syntax.Name)
	_, isCall := n.Items.(*syntax.Call)
	sharesVariables := func(stmt syntax.Stmt) bool {
		switch stmt.(type) {
		case *syntax.Include, *syntax.Import:
			return true
		}
		return false
	}
	return isName && isCall && n.Filter == nil && !mentions(n.Body, target.Name) && !holds(n.Body, sharesVariables)
}

func (code *loopCode) runTimes(f *frame, count int) error {
	var passes passes
	for range count {
		if err := f.Tick(); err != nil {
			return f.place(code.at).blame(err)
		}
		if more, err := passes.note(code.body(f)); err != nil {
			return err
		} else if !more {
			break
		}
	}
	return code.finish(f, passes)
}

// repeat runs the body for each item that next gives.
func (code *loopCode) repeat(f *frame, next func() (value.Value, error)) error {
	var passes passes
	for more := true; more; {
		item, err := next()
		if err != nil {
			return err
		} else if item == nil {
			break
		}
		if err = code.bind(f, item); err == nil {
			err = code.body(f)
		}
		if more, err = passes.note(err); err != nil {
			return err
		}
	}
	return code.finish(f, passes)
}

// passes follows the runs of a loop's body.
type passes struct{ completed bool }

// note takes the outcome of one pass, and reports whether the loop goes on.
func (p *passes) note(outcome error) (more bool, err error) {
	switch {
	case outcome == nil:
		p.completed = true
		return true, nil
	case errors.Is(outcome, errContinue):
		return true, nil
	case errors.Is(outcome, errBreak):
		return false, nil
	}
	return false, outcome
}

// finish runs the "else" unless, as in Jinja, some pass reached the end of the body.
func (code *loopCode) finish(f *frame, passes passes) error {
	if passes.completed {
		return nil
	}
	return code.otherwise(f)
}

// nextAccepted returns the next item that passes the "if" clause, or nil.
func (code *loopCode) nextAccepted(f *frame, source *object.Iterator) (value.Value, error) {
	for {
		item, err := source.Next()
		if err == nil {
			err = f.Tick()
		}
		if item == nil || err != nil || code.filter == nil {
			return item, f.place(code.at).blame(err)
		}
		if accepted, err := code.filter.accepts(f, item); accepted || err != nil {
			return item, err
		}
	}
}

// loopState is the variable "loop".
type loopState struct {
	code              *loopCode
	frame             *frame
	source            object.Iterator
	ahead             []value.Value // accepted items that were read early
	failure           error         // met while reading early; it ends the loop
	reading           bool          // the "if" clause is running, and must not start itself again
	previous, current value.Value
	index, depth      int
	lastChange        value.Value
}

func (l *loopState) advance() (next value.Value, err error) {
	switch {
	case l.failure != nil:
		return nil, l.failure
	case len(l.ahead) > 0:
		next, l.ahead = l.ahead[0], l.ahead[1:]
	default:
		next, err = l.code.nextAccepted(l.frame, &l.source)
	}
	if next != nil {
		l.previous, l.current = l.current, next
		l.index++
	}
	return next, err
}

// readAhead reads until count items are waiting or there are no more, and returns how many wait.
func (l *loopState) readAhead(count int) int {
	for len(l.ahead) < count && l.failure == nil && !l.reading {
		l.reading = true
		item, err := l.code.nextAccepted(l.frame, &l.source)
		l.reading, l.failure = false, err
		if item == nil || err != nil {
			break
		}
		l.ahead = append(l.ahead, item)
	}
	return len(l.ahead)
}

func (l *loopState) Len() int { return l.index + 1 + l.readAhead(l.frame.Limits.Items.Max) }

func (*loopState) TypeName() string { return "LoopContext" }
func (l *loopState) Repr() string   { return fmt.Sprintf("<LoopContext %d/%d>", l.index+1, l.Len()) }

func (*loopState) AttrNames() []string {
	return strings.Fields("index index0 revindex revindex0 first last length depth depth0 previtem nextitem cycle changed")
}

func (l *loopState) Attr(name string) value.Value {
	switch name {
	case "index":
		return value.Int(l.index + 1)
	case "index0":
		return value.Int(l.index)
	case "revindex":
		return value.Int(l.Len() - l.index)
	case "revindex0":
		return value.Int(l.Len() - l.index - 1)
	case "first":
		return value.Bool(l.index == 0)
	case "last":
		return value.Bool(l.readAhead(1) == 0)
	case "length":
		return value.Int(l.Len())
	case "depth":
		return value.Int(l.depth + 1)
	case "depth0":
		return value.Int(l.depth)
	case "previtem":
		if l.previous == nil {
			return l.frame.Undefined("there is no previous item")
		}
		return l.previous
	case "nextitem":
		if l.readAhead(1) == 0 {
			return l.frame.Undefined("there is no next item")
		}
		return l.ahead[0]
	case "cycle":
		return object.Define("cycle(first, *)", l.cycle)
	case "changed":
		return object.Define("changed(*)", l.changed)
	}
	return nil
}

func (l *loopState) cycle(c *object.Call) value.Value {
	choices := c.All().Positional
	return choices[l.index%len(choices)]
}

func (l *loopState) changed(c *object.Call) value.Value {
	before := l.lastChange
	l.lastChange = value.Tuple(slices.Clone(c.All().Positional))
	return value.Bool(!value.Equal(before, l.lastChange))
}

// Call runs a recursive loop over other items.
func (l *loopState) Call(_ *object.State, args object.Args) (value.Value, error) {
	if l.code.recursive == nil {
		return nil, errors.New("only a loop that is marked 'recursive' can be called")
	}
	if len(args.Positional) != 1 || len(args.Keywords) > 0 {
		return nil, errors.New("loop() takes one argument: the items")
	}
	text, err := l.frame.capture(func() error { return l.code.recurse(l.frame.outer, args.Positional[0], l.depth+1) })
	return l.frame.captured(text), err
}
